-- Read each Markdown cell on its own and as Jupyter would: no citations, front matter or
-- shortcodes, and no blank line needed before a list or a heading.
local JUPYTER = table.concat({
  "markdown", "+lists_without_preceding_blankline", "+autolink_bare_uris",
  "-blank_before_header", "-blank_before_blockquote", "-citations", "-yaml_metadata_block",
  "-fancy_lists", "-example_lists", "-definition_lists", "-line_blocks", "-simple_tables",
  "-multiline_tables", "-implicit_figures", "-superscript", "-subscript", "-inline_notes",
  "-pandoc_title_block", "-fenced_divs", "-raw_tex", "-auto_identifiers", "-smart",
})

local used = {}

local function slug(words)
  return (pandoc.text.lower(words):gsub("[^%w]+", "-"):gsub("^-", ""):gsub("-$", ""))
end

-- Jupyter names a heading by its words, with hyphens for spaces. Both come to the same slug.
local function to_heading(link)
  local page, anchor = link.target:match("^([^:#]*)#(.+)$")
  if not page then return nil end
  local decoded = anchor:gsub("%%(%x%x)", function(hex) return string.char(tonumber(hex, 16)) end)
  if page == "" and quarto.doc.is_format("revealjs") then
    page = "../notebooks/" .. pandoc.path.filename(quarto.doc.output_file)
  end
  link.target = page .. "#" .. slug(decoded)
  return link
end

local function unique_identifier(heading)
  local stem = slug(pandoc.utils.stringify(heading))
  used[stem] = (used[stem] or 0) + 1
  return used[stem] == 1 and stem or stem .. "-" .. used[stem]
end

-- A browser may break a line after any formula, and leave its full stop alone on the next.
local function with_punctuation(inlines)
  for index, formula in ipairs(inlines) do
    local after = inlines[index + 1]
    if formula.mathtype == "InlineMath" and after and after.t == "Str" and after.text:match("^[.,;:]$") then
      formula.text = formula.text .. "\\text{" .. after.text .. "}"
      inlines:remove(index + 1)
    end
  end
  return inlines
end

function CodeBlock(block)
  if not block.classes:includes("prose") then return nil end
  local blocks = pandoc.read(block.text, JUPYTER, { columns = 10000 }).blocks
  return blocks:walk({
    Link = to_heading,
    Inlines = with_punctuation,
    Header = function(heading)
      -- In a deck, only a cell's slide type may start a slide.
      if quarto.doc.is_format("revealjs") then
        return pandoc.Para(pandoc.Span(heading.content, { class = "subhead" }))
      end
      heading.identifier = unique_identifier(heading)
      return heading
    end,
  })
end
