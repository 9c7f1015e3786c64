"""The rules that the tables obey between steps. `components.invariants` checks them in order."""
