"""The compiled engine. `loop` is the test; `estimation` and `rules` are its steps."""
