"""The stages of a step, each an `esper.Processor`."""
