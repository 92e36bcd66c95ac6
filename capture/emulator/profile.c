/* Follows calls and returns, to charge cycles to functions. */
#include "machine.h"

#define NOT_LOGGED UINT64_MAX

void profile_enter(machine *m, const instruction *to, uint32_t return_address, bool is_tail_call)
{
    machine_shared *shared = &m->shared;
    if (m->depth == MAX_CALL_DEPTH) {
        machine_fault(m, "calls nested more than %d deep", MAX_CALL_DEPTH);
        return;
    }
    call_frame *frame = &m->frames[m->depth++];
    *frame = (call_frame){return_address, to->function, is_tail_call, shared->cycles, NOT_LOGGED};
    shared->costs[to->function].calls++;
    if (to->marks & WATCHED && shared->log_length < shared->log_capacity) {
        frame->log_index = shared->log_length++;
        call_record *record = &shared->log[frame->log_index];
        *record = (call_record){.function = to->function, .start = shared->cycles};
        for (int number = 0; number < 4; number++) {
            record->arguments[number] = machine_register(m, UC_ARM_REG_R0 + number);
        }
        if (shared->log_length == shared->log_capacity) {
            machine_request_stop(m, STOP_SERVICE);
        }
    }
}

static void leave(machine *m)
{
    machine_shared *shared = &m->shared;
    const call_frame *frame = NULL;
    do {
        frame = &m->frames[--m->depth];
        shared->costs[frame->function].inclusive += shared->cycles - frame->start;
        if (frame->log_index < shared->log_length) {
            shared->log[frame->log_index].end = shared->cycles;
        }
    } while (frame->is_tail_call);
}

/* `to` is NULL when `address` is outside the code. A jump's cycles belong to its own function. */
void profile_jump(machine *m, const instruction *to, uint32_t address)
{
    const instruction *from = m->previous;
    m->shared.costs[from->function].exclusive += m->shared.cycles - m->charged_until;
    m->charged_until = m->shared.cycles;

    if (to && from->flow >= CALL) {
        profile_enter(m, to, address_of(m, from) + from->size, false);
    } else if (m->depth > 0) {
        uint32_t return_address = m->frames[m->depth - 1].return_address;
        if (address == return_address) {
            leave(m);
        } else if (to && to->marks & FUNCTION_ENTRY && to->function != from->function) {
            profile_enter(m, to, return_address, true);
        }
    }
}

void profile_restart(machine *m)
{
    for (uint32_t level = 0; level < m->depth; level++) {
        m->frames[level].start = m->shared.cycles;
        m->frames[level].log_index = NOT_LOGGED;
    }
    m->charged_until = m->shared.cycles;
    m->shared.log_length = 0;
}
