#include "cli/flags.hpp"

namespace weft::cli {

std::string_view help_text() {
  return R"(Examples:
  weft gzip -9 ::: *.log
  find . -name '*.wav' -print0 | weft -0 --bar ffmpeg -i {} {.}.mp3
  weft --csv --header : --joblog log --resume ./train {lr} {seed} :::: sweep.csv
  weft -f pipeline.toml             run a graph of jobs, or what is left of it
  weft -f pipeline.toml --status    what failed, and why

Usage: weft [FLAGS] [COMMAND] [::: VALUES | :::: FILES]...
Runs COMMAND for each input, in parallel. Values are quoted for you.
  {} the input    {.} no extension   {/} file name   {//} folder   {/.} stem
  {2} a column    {name} by header   {#} job number  {%} slot      {{}} braces
Input (by default the lines of stdin; several sources give every combination)
  -a FILE            a source          --link, :::+       pair the sources up
  -0, -d TEXT        item delimiter    -r                 skip blank items
  --colsep REGEX     split columns     --csv              read CSV
  --header :         name the columns  -n N, -N N         N items to a job
  -X, -m             all items that fit; -X repeats the word around {}
  --pipe             send blocks of lines to stdin, of --block SIZE (1M)
Command
  -I TEXT            in place of {}    -q                 keep COMMAND's words
  --workdir DIR      run there         --tty              give jobs the terminal
  --dry-run          only print jobs   -t                 print, then run
Slots
  -j N|N%|+N|-N|0    jobs at once      --delay TIME       between starts
  --load N           wait while busy   --memfree SIZE     wait for free memory
Output (by default each job's output is printed whole when it ends)
  -k                 in input order    --line-buffer, -u  by line, or at once
  --tag              prefix the input  --tagstring TEXT   prefix TEXT
  --results DIR      save in files     --bar              always show progress
Failure
  --timeout TIME     as 30, 10m, 2h    --kill-after TIME  from TERM to KILL (1s)
  --retries N        attempts in all   --retry-delay TIME first wait; it doubles
  --retry-on 1,124   these statuses    --halt now,fail=1  stop early (or soon,)
  --joblog FILE      keep a record     --resume           run only what is left
  --fresh            start over        --resume-failed    and what failed
Batches
  -f FILE            TOML, JSON Lines  --shard I/N        run one of N parts
  --status [--json]  show the record   --report FILE.html write it as a page
  --slurm OPTIONS    run on Slurm, with these options for sbatch: '-N4 -t 60'

The exit status is the number of failed jobs, up to 101, or 255 for an error.
See `man weft` for the rest. --help shows this text, and --version the version.
)";
}

}  // namespace weft::cli
