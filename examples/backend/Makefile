# Copy this folder anywhere and run make, with PKG_CONFIG_PATH set if Impel is not in a standard place. Then
# IMPEL_BACKEND_PATH=FOLDER lets any program's impel_backend("bytes") find the module.
CFLAGS ?= -O2 -Wall -Wextra

libimpel_bytes.so: bytes.c
	$(CC) $(CFLAGS) -shared -fPIC -fvisibility=hidden $< -o $@ $(LDFLAGS) $$(pkg-config --cflags --libs impel)
