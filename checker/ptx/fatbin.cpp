#include "ptx/fatbin.hpp"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <tuple>

#include "ptx/error.hpp"

namespace lab::ptx {
namespace {

using Bytes = std::span<const std::byte>;

constexpr std::uint32_t magic = 0xBA55ED50;
constexpr std::size_t file_header_bytes = 16;
constexpr std::size_t entry_header_bytes = 64;
constexpr std::uint16_t ptx_entry = 1;
constexpr std::uint16_t cubin_entry = 2;
constexpr std::uint32_t linked_wrapper = 2;        // Its version.
constexpr std::uint64_t specific_flag = 0x100000;  // As in sm_90a.
constexpr std::uint64_t zstd_flag = 0x8000;
constexpr std::uint64_t lz4_flag = 0x2000;

Bytes slice(Bytes bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    throw Error("the fat binary is cut short");
  return bytes.subspan(offset, size);
}

template <class T>
T field(Bytes bytes, std::size_t offset) {
  T value;
  std::memcpy(static_cast<void*>(&value), slice(bytes, offset, sizeof value).data(), sizeof value);
  return value;
}

std::string unpack(Bytes header, Bytes payload) {
  const auto flags = field<std::uint64_t>(header, 40);
  if (!(flags & (zstd_flag | lz4_flag)))
    return {reinterpret_cast<const char*>(payload.data()), payload.size()};

  const Bytes packed = slice(payload, 0, field<std::uint32_t>(header, 16));
  const auto size = field<std::uint64_t>(header, 56);
  if (std::max<std::uint64_t>(size, packed.size()) > max_ptx_bytes)
    throw Error("the PTX is larger than the limit of 256 MiB");
  std::string text(size, '\0');
  const auto* source = reinterpret_cast<const char*>(packed.data());
  const std::size_t written =
      flags & zstd_flag
          ? ZSTD_decompress(text.data(), size, source, packed.size())
          : std::size_t(LZ4_decompress_safe(source, text.data(), int(packed.size()), int(size)));
  if (written > size) throw Error("the compressed PTX is damaged");  // Errors are negative.
  text.resize(written);
  return text;
}

struct FatbinEntry {
  Bytes header;
  Bytes payload;
  unsigned architecture;
};

std::vector<FatbinEntry> entries_of(Bytes fatbin, std::uint16_t kind) {
  if (field<std::uint32_t>(fatbin, 0) != magic) throw Error("not a fat binary");
  Bytes rest = slice(fatbin, field<std::uint16_t>(fatbin, 6), field<std::uint64_t>(fatbin, 8));
  std::vector<FatbinEntry> entries;
  while (!rest.empty()) {
    const Bytes header = slice(rest, 0, field<std::uint32_t>(rest, 4));
    if (header.size() < entry_header_bytes) throw Error("a fat binary entry has no header");
    const Bytes payload = slice(rest, header.size(), field<std::uint64_t>(header, 8));
    if (field<std::uint16_t>(header, 0) == kind)
      entries.push_back({header, payload, field<std::uint32_t>(header, 28)});
    rest = rest.subspan(header.size() + payload.size());
  }
  return entries;
}

std::optional<FatbinEntry> best_ptx(Bytes fatbin, unsigned card) {
  const std::vector<FatbinEntry> entries = entries_of(fatbin, ptx_entry);
  if (entries.empty()) return std::nullopt;
  return std::ranges::max(entries, {}, [&](const FatbinEntry& entry) {
    const bool fits = entry.architecture <= card;
    return std::tuple(fits, fits ? entry.architecture : ~entry.architecture,
                      field<std::uint64_t>(entry.header, 40) & specific_flag);
  });
}

Bytes fatbin_at(const std::byte* start) {
  const Bytes header(start, file_header_bytes);
  return {start, field<std::uint16_t>(header, 6) + field<std::uint64_t>(header, 8)};
}

struct Wrapper {
  std::uint32_t magic;
  std::uint32_t version;
  const std::byte* fatbin;
  const std::byte* const* linked;  // Ends with null.
};

}  // namespace

Bytes unwrap_fatbin(const void* wrapper) {
  return fatbin_at(static_cast<const Wrapper*>(wrapper)->fatbin);
}

std::vector<Bytes> compiled_fatbins(const void* wrapper) {
  const Wrapper& whole = *static_cast<const Wrapper*>(wrapper);
  if (whole.version != linked_wrapper) return {fatbin_at(whole.fatbin)};
  std::vector<Bytes> fatbins;
  for (const std::byte* const* part = whole.linked; *part; ++part)
    fatbins.push_back(fatbin_at(*part));
  return fatbins;
}

std::string extract_ptx(Bytes fatbin, unsigned card) {
  const std::optional<FatbinEntry> entry = best_ptx(fatbin, card);
  std::string text = entry ? unpack(entry->header, entry->payload) : "";
  text.resize(std::min(text.size(), text.find('\0')));
  return text;
}

unsigned ptx_architecture(Bytes fatbin, unsigned card) {
  const std::optional<FatbinEntry> entry = best_ptx(fatbin, card);
  return entry ? entry->architecture : 0;
}

std::string extract_cubin(Bytes fatbin, unsigned card) {
  for (const FatbinEntry& entry : entries_of(fatbin, cubin_entry))
    if (entry.architecture == card) return unpack(entry.header, entry.payload);
  return {};
}

}  // namespace lab::ptx
