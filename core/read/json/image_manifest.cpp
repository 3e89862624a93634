#include "core/read/json/image_manifest.hpp"

#include <algorithm>
#include <set>

#include "core/read/bytes.hpp"
#include "core/read/json/values.hpp"
#include "core/read/limits.hpp"
#include "core/util/text.hpp"

namespace warpfit::read {
namespace {

constexpr std::uint64_t k_largest_manifest_bytes = std::uint64_t{4} << 20U;

// Null where it is missing or no JSON.
Json manifest_at(const FindMember& find, const std::string& path) {
  const auto bytes = find(path);
  if (!bytes || bytes->size() > k_largest_manifest_bytes) {
    return nullptr;
  }
  Buffer buffer;
  return parse_or_null(bytes->read(0, bytes->size(), buffer));
}

void require_few_layers(std::size_t count) {
  if (count > k_max_layers) {
    throw Damage("it lists more than " + grouped(k_max_layers) + " layers or manifests");
  }
}

// sha256:abc is the member blobs/sha256/abc.
std::string blob_path(const Json& descriptor) {
  std::string digest = text_at(descriptor, "digest", k_max_member_name_bytes);
  std::ranges::replace(digest, ':', '/');
  return "blobs/" + digest;
}

std::vector<LayerPaths> docker_images(const FindMember& find) {
  std::vector<LayerPaths> images;
  std::size_t listed_count = 0;
  for (const Json& image : manifest_at(find, "manifest.json")) {
    const Json& layers = member(image, "Layers");
    if (layers.is_array() && std::ranges::all_of(layers, &Json::is_string)) {
      listed_count += 1 + layers.size();
      require_few_layers(listed_count);
      images.emplace_back(layers.begin(), layers.end());
    }
  }
  return images;
}

// An index lists manifests or further indexes. Those of other platforms are often left out of the file.
std::vector<LayerPaths> oci_images(const FindMember& find) {
  std::vector<LayerPaths> images;
  std::size_t listed_count = 0;
  std::vector<std::string> to_visit{"index.json"};
  std::set<std::string> seen;
  for (std::size_t next = 0; next < to_visit.size(); ++next) {
    const Json manifest = manifest_at(find, to_visit[next]);
    for (const Json& descriptor : member(manifest, "manifests")) {
      if (seen.insert(blob_path(descriptor)).second) {
        require_few_layers(++listed_count);
        to_visit.push_back(blob_path(descriptor));
      }
    }
    if (const Json& layers = member(manifest, "layers"); layers.is_array()) {
      listed_count += layers.size();
      require_few_layers(listed_count);
      std::ranges::transform(layers, std::back_inserter(images.emplace_back()), blob_path);
    }
  }
  return images;
}

}  // namespace

std::vector<LayerPaths> layers_of_images(const FindMember& find) {
  std::vector<LayerPaths> images = docker_images(find);
  return images.empty() ? oci_images(find) : images;
}

}  // namespace warpfit::read
