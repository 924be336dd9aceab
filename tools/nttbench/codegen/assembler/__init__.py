"""Instructions on virtual registers, the target that runs them, register allocation and scheduling."""
