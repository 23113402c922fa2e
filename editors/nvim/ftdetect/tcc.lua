-- Neovim takes .tcc for C++ template code unless it is told otherwise.
vim.filetype.add({ extension = { tcc = 'tcc' } })
