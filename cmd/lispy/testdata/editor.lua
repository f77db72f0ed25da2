-- Drives lispy lsp from headless Neovim, and prints what it was told. Its arguments are in the environment.
local function main()
  local id = vim.lsp.start_client({ cmd = { vim.env.LISPY, "lsp", "--host", "host.json" }, root_dir = vim.fn.getcwd() })
  vim.cmd("edit main.lisp")
  vim.lsp.buf_attach_client(0, id)
  local function say(...) io.stdout:write(table.concat({ ... }, " ") .. "\n") end
  local function diagnostics(count)
    assert(vim.wait(30000, function() return #vim.diagnostic.get(0) == count end), vim.inspect(vim.diagnostic.get(0)))
    for _, d in ipairs(vim.diagnostic.get(0)) do
      say("diagnostic", vim.fn.getline(d.lnum + 1):sub(d.col + 1, d.end_col), d.message)
    end
  end
  local function ask(method, word)
    vim.fn.cursor(1, 1)
    vim.fn.search(word)
    local params = vim.lsp.util.make_position_params(0, "utf-16")
    params.options = { tabSize = 2, insertSpaces = true }
    return vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 30000)[id].result
  end

  diagnostics(1)
  say("hover", ask("hover", "melt").contents.value:match("[^\n]*"))
  say("hover", ask("hover", "ration").contents.value:gsub("\n", ""), "")
  local place = ask("definition", "ration")
  say("definition", vim.fn.fnamemodify(vim.uri_to_fname(place.uri), ":t"), place.range.start.line, place.range.start.character)
  local help = ask("signatureHelp", "dayz")
  say("signature", help.signatures[1].label, help.activeParameter)
  say("completion", ask("completion", [[(ration "😀" da\zsyz]])[1].label)
  say("symbol", ask("documentSymbol", "tick")[1].detail)

  vim.cmd("%s/dayz/day/")
  diagnostics(0)
  vim.lsp.util.apply_text_edits(ask("formatting", "tick"), vim.api.nvim_get_current_buf(), "utf-16")
  vim.cmd("write")
  vim.api.nvim_buf_set_lines(0, 1, 1, false, { "(define (half n) (lenght n" })
  diagnostics(2)
end

local ok, failure = pcall(main)
if not ok then io.stdout:write(failure .. "\n") end
vim.cmd("qall!")
