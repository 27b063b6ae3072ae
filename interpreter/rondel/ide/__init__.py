"""Editor features as plain data, with no protocol: offsets and spans in, spans and texts out."""
