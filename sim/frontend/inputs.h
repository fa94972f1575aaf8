/* The files that the command reads, which none of its outputs may replace. They are known by device and
 * inode, so a link or another spelling of the path makes no difference. */
#pragma once

/* Call it for every input, before any output is opened. It returns `path`, so an option that names an input
 * needs only `options->name = protect_input(optarg)`. */
const char *protect_input(const char *path);
/* Undoes one protect_input() of this very path, for a file that the command is meant to rewrite. */
void release_input(const char *path);
/* The name under which the file at `path` is protected, or null if it is not. */
const char *find_input(const char *path);
