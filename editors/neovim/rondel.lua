-- For Neovim 0.11 or newer. Copy this file to ~/.config/nvim/plugin/.
vim.filetype.add({
  extension = {
    rules = function(path) return path:find("/udev/") and "udevrules" or "rondel" end,
  },
})
vim.lsp.config("rondel", { cmd = { "rondel", "lsp" }, filetypes = { "rondel" }, root_markers = { ".git", "pack.toml" } })
vim.lsp.enable("rondel")
vim.api.nvim_create_autocmd("FileType", {
  pattern = "rondel",
  command = [[setlocal expandtab shiftwidth=4 softtabstop=4 commentstring=#\ %s]],
})
