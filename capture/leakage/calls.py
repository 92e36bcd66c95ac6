"""Which samples of an emulated trace fall within calls of given functions."""

from collections.abc import Collection, Iterator

import numpy as np

from hushsign.capture.emulator.image import Image
from hushsign.capture.leakage.samples import SampleMap


def outermost_calls(
    image: Image, samples: SampleMap, functions: Collection[str]
) -> Iterator[tuple[str, range]]:
    """Each call's function and samples, callees included, unless it is within another such call.

    A function that is entered by a tail call returns to its caller's caller, so this follows the
    whole stack of return addresses.
    """
    entries = {image.symbols[name].address: name for name in functions if name in image.symbols}
    return_addresses = {
        item.address: item.address + item.size
        for item in image.instructions
        if item.mnemonic in ("bl", "blx")
    }
    # A call whose condition failed has an odd address among the steps, and so matches nothing.
    events = np.isin(samples.steps[:, 0], [*entries, *return_addresses, *return_addresses.values()])
    stack: list[int] = []
    function, first, depth = None, 0, 0
    for address, sample in samples.steps[events].tolist():
        if stack and address == stack[-1]:
            stack.pop()
        if function and len(stack) < depth:
            yield function, range(first, sample)
            function = None
        if not function and address in entries:
            function, first, depth = entries[address], sample, len(stack)
        if address in return_addresses:
            stack.append(return_addresses[address])
    if function:
        yield function, range(first, len(samples))
