#include "games/patches.hpp"

#include <algorithm>

#include "common/random.hpp"

namespace stgs::games {
namespace {

using std::int32_t;
using std::size_t;

// Numbers patches in order of first sight. Open addressing, at most a quarter full.
class PatchTable {
 public:
  PatchTable(std::vector<int32_t>& words, size_t length) : words_(words), length_(length) {}

  int32_t number(const int32_t* patch) {
    int32_t& slot = find(patch);
    if (slot >= 0) return slot;
    words_.insert(words_.end(), patch, patch + length_);
    slot = size_++;
    if (4 * static_cast<size_t>(size_) > slots_.size()) {
      slots_.assign(4 * slots_.size(), -1);
      for (int32_t i = 0; i < size_; ++i) find(&words_[i * length_]) = i;
    }
    return size_ - 1;
  }

 private:
  int32_t& find(const int32_t* patch) {
    std::uint64_t hash = 0;
    for (size_t i = 0; i < length_; ++i) hash = hash * 0x9e3779b97f4a7c15u + patch[i];
    for (size_t at = mix(hash);; ++at) {
      int32_t& slot = slots_[at & (slots_.size() - 1)];
      if (slot < 0 || std::equal(patch, patch + length_, &words_[slot * length_])) return slot;
    }
  }

  std::vector<int32_t>& words_;
  size_t length_;
  int32_t size_ = 0;
  std::vector<int32_t> slots_ = std::vector<int32_t>(4096, -1);
};

// `Channels` is 0 where the number is not known when compiling.
template <size_t Channels>
Patches scan(const Images& images, int32_t padding) {
  const size_t channels = Channels ? Channels : images.channels;
  const size_t line = images.width * channels, stride = line + 2 * channels, span = 3 * channels;
  std::vector<int32_t> padded((images.height + 2) * stride, padding), patch(3 * span);
  std::vector<double> counts;
  Patches found;
  found.numbers.reserve(images.count * ((images.height + 1) / 2) * ((images.width + 1) / 2));
  PatchTable table(found.words, patch.size());
  int32_t number = -1;
  for (size_t image = 0; image < images.count; ++image) {
    for (size_t y = 0; y < images.height; ++y) {
      const int32_t* source = images.words + (image * images.height + y) * line;
      std::copy_n(source, line, &padded[(y + 1) * stride + channels]);
    }
    for (size_t y = 0; y < images.height; y += 2) {
      for (size_t x = 0; x < images.width; x += 2) {
        const int32_t* corner = &padded[y * stride + x * channels];
        int32_t changed = number < 0;
        for (size_t row = 0; row < 3; ++row) {
          for (size_t i = 0; i < span; ++i) {
            changed |= patch[row * span + i] ^ corner[row * stride + i];
          }
        }
        if (changed) {  // Most patches are background, like the one before.
          for (size_t row = 0; row < 3; ++row) {
            std::copy_n(corner + row * stride, span, &patch[row * span]);
          }
          number = table.number(patch.data());
          if (static_cast<size_t>(number) == counts.size()) counts.push_back(0);
        }
        found.numbers.push_back(number);
        counts[number] += images.counts[image];
      }
    }
  }
  found.counts.assign(counts.begin(), counts.end());
  return found;
}

}  // namespace

Patches find_patches(const Images& images, int32_t padding) {
  return images.channels == 1 ? scan<1>(images, padding) : scan<0>(images, padding);
}

}  // namespace stgs::games
