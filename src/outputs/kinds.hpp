#pragma once

#include "setsuna/outputs/outputs.hpp"

namespace setsuna {

using MakeOutput = OutputParts(const Section&, const OutputContext&, Mistakes&);

MakeOutput make_stdout_output;
MakeOutput make_null_output;

// destinations/
MakeOutput make_file_output;
MakeOutput make_forward_output;
MakeOutput make_http_output;
MakeOutput make_exec_output;
MakeOutput make_s3_output;
MakeOutput make_mongo_output;
MakeOutput make_clickhouse_output;
MakeOutput make_sqlite_output;
MakeOutput make_archive_output;

}  // namespace setsuna
