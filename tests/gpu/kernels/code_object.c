#include "tests/gpu/kernels/code_object.h"

#include <elf.h>
#include <stdint.h>
#include <string.h>

static uint32_t word_at(const char *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static const Elf64_Shdr *section_named(const char *image, const char *name)
{
    const Elf64_Ehdr *header = (const void *)image;
    const Elf64_Shdr *sections = (const void *)(image + header->e_shoff);
    for (const Elf64_Shdr *s = sections; s < sections + header->e_shnum; s++)
        if (strcmp(image + sections[header->e_shstrndx].sh_offset + s->sh_name, name) == 0)
            return s;
    return NULL;
}

/* An attribute has a format, a number and two bytes of value, which in one format give the size of what follows. An
 * annotation is a kind and the offset of an instruction. */
static bool read_nvidia(const char *image, resources *needs)
{
    enum { SIZED_FORMAT = 4, ANNOTATIONS = 0x55, SPILL_OR_REFILL = 1, RESERVED_BYTES = 1024 };
    const Elf64_Shdr *info = section_named(image, ".nv.info.impel_kernel");
    const Elf64_Shdr *shared = section_named(image, ".nv.shared.impel_kernel");
    for (size_t at = 0, size; info && at < info->sh_size; at += 4 + size) {
        const char *attribute = image + info->sh_offset + at;
        size = attribute[0] == SIZED_FORMAT ? word_at(attribute) >> 16 : 0;
        for (size_t k = 0; attribute[1] == ANNOTATIONS && k < size; k += 8)
            needs->spills += word_at(attribute + 4 + k) == SPILL_OR_REFILL;
    }
    /* From sm_90 on, the section includes what the driver reserves, which a block's limit leaves out. */
    needs->shared = shared ? shared->sh_size - (section_named(image, ".nv.shared.reserved.0") ? RESERVED_BYTES : 0) : 0;
    return info != NULL;
}

/* Returns the number after a key of the metadata, which is in MessagePack, or SIZE_MAX. */
static size_t metadata_number(const void *image, size_t size, const char *key)
{
    const unsigned char *at = memmem(image, size, key, strlen(key));
    if (!at)
        return SIZE_MAX;
    at += strlen(key);
    size_t number = *at < 0x80 ? *at : 0;
    for (int k = 1; *at >= 0xcc && k <= 1 << (*at - 0xcc); k++)
        number = number << 8 | at[k];
    return number;
}

bool read_resources(const void *image, size_t size, resources *needs)
{
    *needs = (resources){0};
    if (size < sizeof(Elf64_Ehdr) || memcmp(image, ELFMAG, SELFMAG) != 0)
        return false;
    if (((const Elf64_Ehdr *)image)->e_machine == EM_CUDA)
        return read_nvidia(image, needs);
    needs->shared = metadata_number(image, size, ".group_segment_fixed_size");
    needs->spills = metadata_number(image, size, ".vgpr_spill_count");
    return needs->shared != SIZE_MAX && memmem(image, size, "impel_kernel", strlen("impel_kernel"));
}
