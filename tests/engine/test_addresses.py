"""Traces with addresses of their own. A lone trace takes the plain path, which Unicorn checks."""

import numpy as np
from engine.assembly import link, random_rows, replay_of

from hushsign.capture.campaign import INPUT, OUTPUT, EmulatedCampaign
from hushsign.capture.experiment import Experiment
from hushsign.capture.leakage import LANES

TRACES = LANES + 5
# Every width and form of access, to RAM that is fresh or used, and to flash in some traces only.
SOURCE = """
variable indices, 64
variable cells, 1056
function scatter
    push {r4-r7}
    constant r0, indices
    constant r1, cells
    constant r7, table
    sub r7, r1
    mov r12, #16
1:  ldrb r2, [r0], #1
    ldrb r3, [r0], #1
    ldrsb r4, [r0], #1
    ldrb r5, [r0], #1
    and r6, r7, r4, asr #31
    add r6, r1
    ldr r6, [r6, r2, lsl #2]
    add r6, r4
    str r6, [r1, r3, lsl #2]
    strb r4, [r1, r5]
    ldrsh r4, [r1, r2, lsl #1]
    strh r6, [r1, r5, lsl #1]
    add r3, r1, r3, lsl #2
    ldr r2, [r3, #1]
    str r4, [r3, #7]
    ldm r3!, {r4-r6}
    strd r2, r6, [r3, #4]
    stmdb r3, {r5, r6}
    subs r12, #1
    bne 1b
    pop {r4-r7}
    bx lr
.balign 4
table:
.rept 256
    .word (. - table) * 40503
.endr
"""


def assert_batch_equals_single_traces(replay, inputs, outputs, picked):
    def single(trace):
        return {place: data[trace : trace + 1] for place, data in inputs.items()}

    reference = replay.record(single(0))
    traces, results = replay.traces(reference, inputs), replay.run(inputs, outputs).outputs
    for trace in picked:
        replay.check_against_board(single(trace), trace)
        assert np.array_equal(traces[trace], replay.traces(reference, single(trace), trace)[0])
        for place, data in replay.record(single(trace), trace, outputs).outputs.items():
            assert results[place][trace].tobytes() == data


def test_every_kind_of_access(tmp_path):
    replay = replay_of(link(tmp_path, SOURCE), "scatter")
    inputs = {"indices": random_rows(TRACES, 16)}
    assert_batch_equals_single_traces(replay, inputs, {"cells": 1056}, range(0, TRACES, 13))


def test_the_shuffled_ntt():
    experiment = Experiment("ntt", TRACES, "random")
    replay, inputs = EmulatedCampaign(experiment).replay, {INPUT: experiment.inputs(range(TRACES))}
    assert_batch_equals_single_traces(replay, inputs, {OUTPUT: 2048}, [1, 130, TRACES - 1])
