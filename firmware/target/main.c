/* Serves SimpleSerial commands for ever. */
#include "core/wipe.h"
#include "target/commands.h"

int main(void)
{
    for (;;) {
        simpleserial_request request;
        uint8_t status = simpleserial_receive(&request);
        if (status == STATUS_OK) {
            status = target_execute(&request);
        }
        hs_wipe(&request, sizeof request);
        simpleserial_send('e', &status, 1);
    }
}
