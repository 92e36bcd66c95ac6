"""The routines that the target runs under the trigger: their inputs, outputs and oracles."""
