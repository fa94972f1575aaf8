/* For code that recognises or builds particular ops: the operations, and their parameters by name. Both are
 * generated, so changing an operation's parameters cannot break that code in silence. */
#pragma once

#include <string.h>

#include "generated/operations.h"
#include "isa/operation.h"

/* Read the member that is named after the variant's operation, as in parameters_of(variant).add_sub.subtract.
 */
INLINE Parameters parameters_of(const Variant *variant)
{
    Parameters parameters;
    memcpy(parameters.by_position, variant->parameters, MAX_PARAMETERS);
    return parameters;
}

INLINE Variant make_variant(Form form, Parameters parameters)
{
    Variant variant = {.form = form};
    memcpy(variant.parameters, parameters.by_position, MAX_PARAMETERS);
    return variant;
}
