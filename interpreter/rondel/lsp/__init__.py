"""The language server: translates between the protocol and `rondel.ide`."""
