- id: rondel-check
  name: rondel check
  description: Find the mistakes in changed rules and in the packs that hold them.
  entry: rondel check
  language: python
  files: (\.rules|(^|/)pack\.(toml|lock))$
  require_serial: true

- id: rondel-fmt
  name: rondel fmt
  description: Lay out changed rules in the one style.
  entry: rondel fmt
  language: python
  files: \.rules$
  require_serial: true
