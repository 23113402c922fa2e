-- Neovim takes .tcc for C++ template code unless it is told otherwise. Only C++ has lines such as these.
local function is_cpp(line)
  return line:find('^%s*template%s*<') or line:find('^#include%s*[<"]') or line:find('^namespace%s.*{')
end

vim.filetype.add({
  extension = {
    tcc = function(_, buffer)
      local lines = buffer and vim.api.nvim_buf_get_lines(buffer, 0, 500, false) or {}
      return vim.iter(lines):any(is_cpp) and 'cpp' or 'tcc'
    end,
  },
})
