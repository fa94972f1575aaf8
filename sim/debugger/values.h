#pragma once

#include "shared/values.h"
