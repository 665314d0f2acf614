# Turns the output of readelf --debug-dump=info into Impel's struct sizes, member offsets and enumerators.

function may_grow(name) {
    return name ~ /^(impel_(vtable|backend_table|device_table|definition|job|expr|[a-z_]*_task)|IMPEL_BACKEND_VERSION)$/
}

function fact(kind, name, number) {
    print kind, name, (may_grow(name) ? ">= " : "") number
}

/Abbrev Number/ {
    tag = $NF
    name = "(anonymous)"
    if ($1 ~ /^<1>/)
        owner = ""
}
/DW_AT_name/ { name = $NF }
/DW_AT_byte_size/ && tag ~ /structure_type/ && name ~ /^impel_.*[^_]$/ {
    owner = name
    fact("size", name, $NF)
}
/DW_AT_data_member_location/ && owner { fact("offset", owner "." name, $NF) }
/DW_AT_const_value/ && name ~ /^IMPEL_.*[^_]$/ { fact("value", name, $NF) }
