#include "client-lib/sampler/frame_rules.h"

#include <dwarf.h>
#include <string.h>

#define REMEMBERED_MAX 2

struct cursor {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
};

/* What a function's entry shares with others (its CIE), and the state of running both. */
struct machine {
    uint64_t code_unit;
    int64_t data_unit;
    uint8_t address_encoding;
    bool has_extra_data;
    uintptr_t location;
    struct frame_rules *rules;
    struct frame_rules initial;
    struct frame_rules remembered[REMEMBERED_MAX];
    unsigned remembered_count;
};

static struct cursor take(struct cursor *in, uint64_t size)
{
    in->failed |= size > (size_t)(in->end - in->at);
    struct cursor part = {in->at, in->at + (in->failed ? 0 : size), in->failed};
    in->at = part.end;
    return part;
}

static uint64_t get_fixed(struct cursor *in, size_t size)
{
    struct cursor bytes = take(in, size);
    uint64_t value = 0;
    while (bytes.end > bytes.at)
        value = value << 8 | *--bytes.end;
    return value;
}

static uint64_t get_leb(struct cursor *in, bool is_signed)
{
    uint64_t value = 0, byte;
    unsigned shift = 0;
    do {
        byte = get_fixed(in, 1);
        value |= (byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80 && shift < 64);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static uint64_t get_number(struct cursor *in)
{
    return get_leb(in, false);
}

static int32_t get_offset(struct cursor *in, bool is_signed, int64_t unit)
{
    return (int32_t)(get_leb(in, is_signed) * (uint64_t)unit);
}

/* Without its base, which no caller needs. */
static uint64_t get_encoded(struct cursor *in, uint8_t encoding)
{
    unsigned form = encoding & 7;
    in->failed |= form != DW_EH_PE_absptr && form != DW_EH_PE_udata4 && form != DW_EH_PE_udata8;
    return get_fixed(in, form == DW_EH_PE_udata4 ? 4 : 8);
}

static struct rule make_rule(enum rule_kind kind, uint64_t base, int32_t offset)
{
    return base <= BASE_FRAME ? (struct rule){(uint8_t)kind, (uint8_t)base, offset}
                              : (struct rule){RULE_UNKNOWN, 0, 0};
}

/* Only "register + offset", loaded or not: that covers realigned stacks and signal frames. */
static struct rule get_expression(struct cursor *in, enum rule_kind kind)
{
    struct cursor code = take(in, get_number(in));
    uint64_t base = get_fixed(&code, 1) - DW_OP_breg0;
    int32_t offset = get_offset(&code, true, 1);
    if (kind == RULE_VALUE && code.at < code.end)
        kind = get_fixed(&code, 1) == DW_OP_deref ? RULE_SAVED : RULE_UNKNOWN;
    bool is_simple = !code.failed && code.at == code.end && base < REGISTER_COUNT;
    return make_rule(is_simple ? kind : RULE_UNKNOWN, base, offset);
}

static struct rule get_register_rule(const struct machine *machine, struct cursor *in,
                                     unsigned operation, uint64_t number)
{
    switch (operation) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        return make_rule(
            RULE_SAVED, BASE_FRAME,
            get_offset(in, operation == DW_CFA_offset_extended_sf, machine->data_unit));
    case DW_CFA_restore_extended:
        return machine->initial.registers[number % REGISTER_COUNT];
    case DW_CFA_same_value:
        return make_rule(RULE_VALUE, number, 0);
    case DW_CFA_register:
        return make_rule(RULE_VALUE, get_number(in), 0);
    case DW_CFA_expression:
        return get_expression(in, RULE_SAVED);
    default:
        in->failed |= operation != DW_CFA_undefined;
        return make_rule(RULE_UNKNOWN, 0, 0);
    }
}

static void set_register(struct machine *machine, struct cursor *in, unsigned operation,
                         uint64_t number)
{
    struct rule rule = get_register_rule(machine, in, operation, number);
    if (number < REGISTER_COUNT)
        machine->rules->registers[number] = rule;
}

static void execute(struct machine *machine, struct cursor *in, unsigned operation)
{
    struct rule *frame = &machine->rules->frame;
    switch (operation) {
    case DW_CFA_nop:
        break;
    case DW_CFA_GNU_args_size:
        get_number(in);
        break;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        machine->location +=
            machine->code_unit * get_fixed(in, (size_t)1 << (operation - DW_CFA_advance_loc1));
        break;
    case DW_CFA_def_cfa:
        *frame = make_rule(RULE_VALUE, get_number(in), 0);
        frame->offset = get_offset(in, false, 1);
        break;
    case DW_CFA_def_cfa_register:
        *frame = make_rule(RULE_VALUE, get_number(in), frame->offset);
        break;
    case DW_CFA_def_cfa_offset:
        frame->offset = get_offset(in, false, 1);
        break;
    case DW_CFA_def_cfa_expression:
        *frame = get_expression(in, RULE_VALUE);
        break;
    case DW_CFA_remember_state:
        if (!(in->failed |= machine->remembered_count == REMEMBERED_MAX))
            machine->remembered[machine->remembered_count++] = *machine->rules;
        break;
    case DW_CFA_restore_state:
        if (!(in->failed |= machine->remembered_count == 0))
            *machine->rules = machine->remembered[--machine->remembered_count];
        break;
    default:
        set_register(machine, in, operation, get_number(in));
    }
}

static bool run(struct machine *machine, struct cursor in, uintptr_t address)
{
    while (!in.failed && in.at < in.end && machine->location <= address) {
        /* Three operations have their operand in their own low bits. */
        unsigned byte = (unsigned)get_fixed(&in, 1), operand = byte & 0x3f, high = byte & 0xc0;
        if (high == DW_CFA_advance_loc)
            machine->location += machine->code_unit * operand;
        else if (high == DW_CFA_offset)
            set_register(machine, &in, DW_CFA_offset_extended, operand);
        else if (high == DW_CFA_restore)
            set_register(machine, &in, DW_CFA_restore_extended, operand);
        else
            execute(machine, &in, byte);
    }
    return !in.failed;
}

static struct cursor open_entry(const uint8_t *entry)
{
    uint32_t size;
    memcpy(&size, entry, sizeof size);
    bool is_long = size == UINT32_MAX;
    return (struct cursor){entry + sizeof size, entry + sizeof size + (is_long ? 0 : size),
                           is_long};
}

static bool read_extra_data(struct machine *machine, const char *letters, struct cursor in)
{
    for (; *letters; letters++) {
        if (*letters == 'R')
            machine->address_encoding = (uint8_t)get_fixed(&in, 1);
        else if (*letters == 'P')
            get_encoded(&in, (uint8_t)get_fixed(&in, 1));
        else if (*letters == 'L')
            get_fixed(&in, 1);
        else if (*letters == 'S')
            machine->rules->is_signal_frame = true;
        else
            return false;
    }
    return !in.failed;
}

static bool run_common_entry(struct machine *machine, struct cursor in)
{
    take(&in, sizeof(uint32_t) + 1); /* its mark and version */
    const char *letters = (const char *)in.at;
    while (get_fixed(&in, 1))
        continue;
    machine->code_unit = get_number(&in);
    machine->data_unit = (int64_t)get_leb(&in, true);
    if (get_number(&in) != REGISTER_RETURN || in.failed)
        return false;
    machine->has_extra_data = letters[0] == 'z';
    if (letters[0] && !(machine->has_extra_data &&
                        read_extra_data(machine, letters + 1, take(&in, get_number(&in)))))
        return false;
    for (unsigned i = 0; i < REGISTER_RETURN; i++)
        machine->rules->registers[i] = make_rule(RULE_VALUE, i, 0);
    bool has_run = run(machine, in, UINTPTR_MAX);
    machine->initial = *machine->rules;
    return has_run;
}

/* The entry of the last function that starts at or before `address`, or NULL. */
static const uint8_t *search(const uint8_t *index, uintptr_t address, uintptr_t *start)
{
    const struct {
        uint8_t version, pointer_encoding, count_encoding, row_encoding;
        int32_t pointer;
        uint32_t count;
        int32_t rows[][2];
    } *table = (const void *)index;
    if (table->version != 1 || (table->pointer_encoding & 7) != DW_EH_PE_udata4 ||
        table->count_encoding != DW_EH_PE_udata4 ||
        table->row_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return NULL;
    uint32_t low = 0, high = table->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if ((uintptr_t)(index + table->rows[middle][0]) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return NULL;
    *start = (uintptr_t)(index + table->rows[low - 1][0]);
    return index + table->rows[low - 1][1];
}

bool frame_rules_find(const void *index, uintptr_t address, struct frame_rules *rules)
{
    uintptr_t start;
    const uint8_t *entry = search(index, address, &start);
    if (!entry)
        return false;
    *rules = (struct frame_rules){0};
    struct machine machine = {.rules = rules};
    struct cursor in = open_entry(entry);
    const uint8_t *common = in.at;
    common -= get_fixed(&in, sizeof(uint32_t));
    if (in.failed || !run_common_entry(&machine, open_entry(common)))
        return false;
    get_encoded(&in, machine.address_encoding);
    if (address - start >= get_encoded(&in, machine.address_encoding))
        return false;
    if (machine.has_extra_data)
        take(&in, get_number(&in));
    machine.location = start;
    return run(&machine, in, address);
}
