// The part of an inspection that is about source lines.

#pragma once

#include "Driver/Inspect.h"

namespace cuda2ir {

/// Fills in each kernel's costs, and the listing if Request asks for it.
Status addLineCosts(Inspection &Seen, Job Work, const InspectRequest &Request,
                    Diagnostics &Messages);

} // namespace cuda2ir
