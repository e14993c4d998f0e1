#include "dialects/translate.h"
