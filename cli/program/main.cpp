// The full program. Users reach it through front.cpp.

#include "cli/program/program.h"

int main(int count, char** words) {
  return adql::cli::run_program({words + 1, words + count});
}
