-- Runs inside Neovim for nvim.test.js: calls the probe that $PROBE names, prints its result as JSON, and quits.
-- Lines and columns count from 0.

local timeout_ms = 15000

local function wait_for(what, condition)
  assert(vim.wait(timeout_ms, condition, 20), 'timed out waiting for ' .. what)
end

local function attached_client()
  local function find()
    return vim.lsp.get_clients({ name = 'tcc', bufnr = 0 })[1]
  end
  wait_for('tcc lsp to attach', find)
  return find()
end

local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

local probes = {}

function probes.options()
  return { filetype = vim.bo.filetype, commentstring = vim.bo.commentstring }
end

function probes.groups(places)
  return vim.tbl_map(function(place)
    return vim.fn.synIDattr(vim.fn.synID(place.row + 1, place.column + 1, true), 'name')
  end, places)
end

function probes.complete(position)
  local params = { textDocument = vim.lsp.util.make_text_document_params(0), position = position }
  local response = assert(attached_client():request_sync('textDocument/completion', params, timeout_ms, 0))
  assert(response.result, vim.inspect(response))
  return vim.tbl_map(function(item)
    return item.label
  end, response.result.items or response.result)
end

function probes.findings()
  wait_for('a finding', function()
    return #vim.diagnostic.get(0) > 0
  end)
  return vim.tbl_map(function(item)
    return item.code
  end, vim.diagnostic.get(0))
end

function probes.formats()
  local client = attached_client()
  -- The server registers what it can do before it answers a request.
  client:request_sync('textDocument/hover', vim.lsp.util.make_position_params(0, 'utf-16'), timeout_ms, 0)
  return client:supports_method('textDocument/formatting', 0)
end

--- Types at the end of a line and returns the errors that this draws. Fails unless an undo clears them.
function probes.type_and_undo(edit)
  attached_client()
  vim.cmd.normal({ ('%dGA%s'):format(edit.line + 1, edit.text), bang = true })
  wait_for('a finding', function()
    return #errors() > 0
  end)
  local found = vim.tbl_map(function(item)
    local text = vim.api.nvim_buf_get_text(0, item.lnum, item.col, item.end_lnum, item.end_col, {})
    return { code = item.code, line = item.lnum, text = table.concat(text, '\n') }
  end, errors())

  vim.cmd.undo()
  wait_for('the findings to clear', function()
    return #errors() == 0
  end)
  return found
end

local request = vim.json.decode(vim.env.PROBE)
local ok, result = pcall(probes[request.name], request.argument)
if ok then
  io.stdout:write(vim.json.encode(result))
  vim.cmd('qall!')
else
  io.stderr:write(tostring(result), '\n')
  vim.cmd.cquit()
end
