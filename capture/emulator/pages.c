/* Unicorn sends every store to an executable page down its slow path, and by default all pages are.
 * Here a page becomes executable only when code is fetched from it. */
#include "pages.h"

enum {
    CPSR_IT_STATE = 0x0600FC00
};

/* Unicorn still checks each access against the permissions of its memory. */
static bool on_new_page(uc_engine *engine, uint64_t page, uc_mem_type type, uc_tlb_entry *entry,
                        void *context)
{
    (void)context;
    if (type == UC_MEM_FETCH) {
        *entry = (uc_tlb_entry){page, UC_PROT_ALL};
        return true;
    }
    /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): a set of flags */
    *entry = (uc_tlb_entry){page, UC_PROT_READ | UC_PROT_WRITE};

    /* Unicorn has just stored the IT state, and would apply it again to the next block. */
    uint32_t status = 0;
    uc_reg_read(engine, UC_ARM_REG_CPSR, &status);
    if (status & CPSR_IT_STATE) {
        status &= ~(uint32_t)CPSR_IT_STATE;
        uc_reg_write(engine, UC_ARM_REG_CPSR, &status);
    }
    return true;
}

bool pages_attach(uc_engine *engine)
{
    uc_hook hook = 0;
    /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): inside Unicorn's macro */
    return uc_ctl_tlb_mode(engine, UC_TLB_VIRTUAL) == UC_ERR_OK &&
           uc_hook_add(engine, &hook, UC_HOOK_TLB_FILL, (void *)on_new_page, NULL, 1, 0) ==
               UC_ERR_OK;
}
