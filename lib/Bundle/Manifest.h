// The JSON at the heart of a bundle's folder, to and from text, with no file
// access. Every version that was ever written must stay readable: a change that
// an older reader could misread takes a new version number.

#pragma once

#include "Bundle/Bundle.h"

#include <functional>
#include <nlohmann/json_fwd.hpp>

namespace cuda2ir {

constexpr const char *ManifestFileName = "bundle.json";
/// The newest. A bundle gets the lowest version that can express it.
constexpr uint64_t ManifestVersion = 4;

/// The file in which formatManifest says that a module's PTX is.
std::string ptxFileName(size_t ModuleIndex, bool IsReference);

/// The file that holds these values of a buffer.
std::string dataFileName(std::string_view Bytes);

nlohmann::json toJson(const ElementLayout &Element);
std::string formatManifest(const Bundle &Job);

/// Gives the contents of a file in the bundle's folder. The name has no slash.
using BundleFileReader =
    std::function<Result<std::string>(const std::string &Name)>;

/// The bundle that this returns has passed checkBundle.
Result<Bundle> parseManifest(std::string_view Text,
                             const BundleFileReader &ReadFile);

/// Whether Text claims to be a manifest, of any version.
bool isManifest(std::string_view Text);

} // namespace cuda2ir
