# Joins web/ into one script and one style sheet, and writes the C file OUTPUT that embeds them.
#
# One piece loads faster than many, and can stand inside an exported page. Each module becomes a
# function, so modules keep to `import { a, b } from './path.js';` and to `export` before a
# declaration, and import no cycle. No string may span lines.

file(GLOB_RECURSE modules RELATIVE ${WEB} ${WEB}/*.js)
file(GLOB_RECURSE sheets ${WEB}/*.css)
# The shared styles come first, for the others to override.
list(REMOVE_ITEM sheets ${WEB}/ui/base.css)
list(PREPEND sheets ${WEB}/ui/base.css)

set(script [[
'use strict';
const modules = new Map(), loaded = new Map();
function load(path, from) {
  const url = new URL(path, from).href;
  if (!loaded.has(url)) loaded.set(url, modules.get(url)((inner) => load(inner, url)));
  return loaded.get(url);
}
]])
set(declaration "(async function|function|class|const)")
foreach(module IN LISTS modules)
  file(READ ${WEB}/${module} text)
  # Types, comments and indentation are a third of what the browser would have to scan.
  string(REGEX REPLACE "/\\*\\*[ \n][^*]*\\*+([^/*][^*]*\\*+)*/" "" text "${text}")
  string(REGEX REPLACE "\n[ \n]*(//[^\n]*\n[ \n]*)*" "\n" text "\n${text}")
  string(REGEX MATCHALL "\nexport ${declaration} [A-Za-z0-9_]+" exports "${text}")
  list(TRANSFORM exports REPLACE ".* " "")
  list(JOIN exports ", " exports)
  string(REGEX REPLACE "\nexport ${declaration}" "\n\\1" text "${text}")
  string(REGEX REPLACE "\nimport ({[^}]*}) from ('[^']*')" "\nconst \\1 = need(\\2)" text "${text}")
  if(text MATCHES "\n(import|export) |</script|<!--")
    message(FATAL_ERROR "web/${module} cannot be joined: it has '${CMAKE_MATCH_0}'")
  endif()
  string(APPEND script
         "modules.set('file:///${module}', (function (need) {${text}return { ${exports} };\n}));\n")
endforeach()
string(APPEND script "load('main.js', 'file:///');\n")

set(style "")
foreach(sheet IN LISTS sheets)
  file(READ ${sheet} text)
  string(APPEND style "${text}")
endforeach()

set(source "#include \"server/assets.h\"\n")
foreach(asset script style)
  # A browser hashes the text after it has made line ends uniform.
  string(REPLACE "\r" "" text "${${asset}}")
  file(WRITE web.${asset} "${text}")
  string(SHA256 hash "${text}")
  string(REGEX REPLACE "(..)" "\\\\x\\1" hash ${hash})
  string(APPEND source "
static const unsigned char ${asset}[] = {
#embed \"web.${asset}\"
};
const Str asset_${asset} = {(const char *)${asset}, sizeof ${asset}};
const Str asset_${asset}_hash = {\"${hash}\", 32};
")
endforeach()
file(WRITE ${OUTPUT} "${source}")
