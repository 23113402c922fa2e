" Highlighting for .tcc specs. No item outlives its line. No word is reserved:
" what follows a word tells a keyword from a key. Of two items that start at
" one place, the later wins.

if exists('b:current_syntax')
  finish
endif

" The start of a statement, and a word ahead that is not an operator.
let s:start = '\v%(%(^|[{,])\s*)@<=<'
let s:no_operator = '%(%(and|or|not|in|if|else)>)@!'

syntax match tccFunction /\v<\h\w*\ze\(/
syntax match tccNumber /\v<\d[0-9_]*%(\.\d[0-9_]*)?%([eE][+-]?\d+)?>/
syntax match tccConstant /\v\.@1<!<%(true|false|null)>/
syntax match tccOperator /\v\.@1<!<%(and|or|not|in)>/
syntax match tccConditional /\v\.@1<!<%(if|else)>/
syntax match tccType /\v%(:\s*)@<=\h\w*/

syntax match tccKey /\v<\w+%(\.\w+)*\ze%(\.%(\w+|"[^"]*"|'[^']*'))*\s*\+?\=\=@!/
execute 'syntax match tccKey /' .. s:start .. '%(else>)@!\w+%(\.\w+)*\ze\s*[{:]/'

syntax match tccDeclaration /\v^project\ze\s*\{/
execute 'syntax match tccDeclaration /' .. s:start .. '%(test|model|profile|suite|list|let)>\ze\s*'
      \ .. s:no_operator .. '[A-Za-z_"'']/ nextgroup=tccName skipwhite'
execute 'syntax match tccStatement /' .. s:start .. 'use>\ze\s*' .. s:no_operator .. '[A-Za-z_"'']/ nextgroup=tccName skipwhite'
execute 'syntax match tccStatement /' .. s:start .. '%(for|unset|allow)>\ze\s*' .. s:no_operator .. '[A-Za-z0-9_"'']/'
execute 'syntax match tccStatement /' .. s:start .. 'assert>%(\s*[]=+.:{},)])@!/'
syntax match tccName /\h\w*/ contained

syntax region tccString start=/"/ excludenl end=/"\|$/ contains=tccInterpolation,tccEscape
syntax match tccRawString /'[^']*'\=/
syntax region tccInterpolation matchgroup=tccBrace start=/{/ excludenl end=/}\|$/ contained contains=@tccExpression
syntax region tccMap start=/{/ excludenl end=/}\|$/ contained contains=@tccExpression
syntax match tccEscape /\v\{\{|\}\}|\\%(["\\nt]|u\{\x{1,6}\})/ contained
syntax cluster tccExpression
      \ contains=tccFunction,tccNumber,tccConstant,tccOperator,tccConditional,tccString,tccRawString,tccMap

syntax match tccComment /#.*/ contains=@Spell

highlight default link tccBrace Special
highlight default link tccComment Comment
highlight default link tccConditional Conditional
highlight default link tccConstant Constant
highlight default link tccDeclaration Keyword
highlight default link tccEscape SpecialChar
highlight default link tccFunction Function
highlight default link tccKey Identifier
highlight default link tccName Function
highlight default link tccNumber Number
highlight default link tccOperator Operator
highlight default link tccRawString String
highlight default link tccStatement Statement
highlight default link tccString String
highlight default link tccType Type

let b:current_syntax = 'tcc'
