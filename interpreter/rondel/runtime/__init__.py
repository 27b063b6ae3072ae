"""What the interpreter and the compiler share: values, operations, chance and events."""
