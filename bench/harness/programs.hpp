#pragma once

// Samples that are taken by another process. Such a program takes WORKLOAD WORKERS ROUNDS SIZE and
// prints the fields of a Sample; a peer given no arguments prints the names of its workloads.

#include <string>
#include <vector>

#include "harness/sample.hpp"

namespace bench {

/// Runs a program, without a shell, and gives what it printed.
///
/// Throws: std::runtime_error when it cannot start or does not succeed.
std::string output_of(std::vector<std::string> command);

/// Registers the workloads of `system` if it is a peer in another language, or says on standard
/// error why it is left out.
void add_external_peer(const std::string& system);

/// Takes the sample in a fresh copy of this program.
Sample sample_in_own_process(const std::string& system, const std::string& workload,
                             Request request);

/// The other side of sample_in_own_process().
void print_sample(const std::string& system, const std::string& workload, Request request);

}  // namespace bench
