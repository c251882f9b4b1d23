# Writes OUTPUT, the man page, around what PROGRAM prints as its help. Run it with cmake -P.
execute_process(COMMAND ${PROGRAM} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)

# So that commands can be copied from the page.
string(REPLACE "\\" "\\e" help "${help}")
string(REPLACE "-" "\\-" help "${help}")
string(REPLACE "'" "\\(aq" help "${help}")

string(REGEX REPLACE "^Usage: " "       " help "${help}")
string(REGEX REPLACE "(^|\n)       ([^ ])" "\\1\\2" help "${help}")
string(REGEX REPLACE "\n\n(Keeps [^\n]+)" "\n.fi\n.SH DESCRIPTION\n\\1" help "${help}")
string(REGEX REPLACE "\n\nExamples:" "\n.SH EXAMPLES\n.nf" help "${help}")
string(REGEX REPLACE "\n\nRecords:" "\n.fi\n.SH OPTIONS\n\nRecords:" help "${help}")
string(REGEX REPLACE "\n\n([A-Z][^\n]*):\n" "\n.SS \\1\n" help "${help}")
string(REGEX REPLACE "\n  (\\\\-[^ \n]+( [^ \n]+)*)  +" "\n.TP\n\\\\fB\\1\\\\fR\n" help "${help}")
string(REGEX REPLACE "\n\n(Every option)" "\n.PP\n\\1" help "${help}")
string(REPLACE "\nExit status: " "\n.SH EXIT STATUS\n" help "${help}")
configure_file(${CMAKE_CURRENT_LIST_DIR}/setsuna.1.in ${OUTPUT} @ONLY)
file(TOUCH ${OUTPUT})
