"""Selection, content, exposure and stopping rules."""
