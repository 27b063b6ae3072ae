"""The language server. `server` speaks the protocol; each feature's own module works on spans and symbols."""
