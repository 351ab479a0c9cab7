// The copy engine: cp.async.bulk and cp.reduce.async.bulk, of a run of bytes or a tensor's box.
#include <cstring>
#include <numeric>

#include "protocol/diagnostic.hpp"
#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/pieces.hpp"
#include "simulator/instructions/real.hpp"
#include "simulator/instructions/update.hpp"
#include "simulator/tensor_map.hpp"

namespace lab::sim {
namespace {

using protocol::Advice;
using protocol::Id;

constexpr unsigned piece_bytes = AsyncWork::piece_bytes;
constexpr unsigned box_alignment = 128;
constexpr unsigned map_alignment = 64;

// The op's inputs. A tensor's coordinates stand in place of the size.
enum BulkInput : u8 { to_input, from_input, barrier_input, blocks_input, size_input };
enum BulkMode : u8 { counted = 1, multicast = 2 };

// One thread's copy.
class BulkCopy {
 public:
  BulkCopy(Warp& warp, const Op& op, unsigned lane)
      : warp_(warp), op_(op), accesses_(op), lane_(lane), type_(op.source_type) {}

  void plan_bytes() {
    bytes_ = u32(input(size_input));
    if (bytes_ % piece_bytes != 0)
      stop(Id::bulk_size_uneven, {{"bytes", s64(bytes_)}}, Outcome::illegal_instruction);
    if (bytes_ == 0) return;
    from_ = locate(warp_, accesses_.load, lane_, input(from_input));
    to_ = locate(warp_, accesses_.store, lane_, input(to_input));
    if (!from_.region || !to_.region) return;
    const std::size_t room = std::min(room_at(from_, bytes_), room_at(to_, bytes_));
    for (std::size_t at = 0; at + piece_bytes <= room; at += piece_bytes)
      pieces_.push_back({from_.offset + at, to_.offset + at, piece_bytes});
  }

  void plan_box() {
    const bool loads = (op_.mode & counted) != 0;
    read_map(input(loads ? from_input : to_input));
    const Location tile = locate(warp_, loads ? accesses_.store : accesses_.load, lane_,
                                 input(loads ? to_input : from_input));
    const Location tensor =
        locate(warp_, loads ? accesses_.load_byte : accesses_.store, lane_, map_.address);
    std::tie(from_, to_) = loads ? std::pair(tensor, tile) : std::pair(tile, tensor);
    check_corner(loads);

    std::size_t rows = 1;
    for (unsigned axis = 1; axis < map_.rank; ++axis) rows *= extent(axis);
    const std::size_t row_bytes = std::size_t{map_.box[0]} * type_.size;
    bytes_ = rows * row_bytes;
    if (!tile.region || !tensor.region) return;
    if (tile.address() % box_alignment != 0)
      stop_for(warp_,
               {warp_,
                op_,
                lane_,
                Id::box_misaligned,
                {{"past", s64(tile.address() % box_alignment)}},
                tile.region,
                s64(tile.offset)},
               Outcome::misaligned_address);
    if (const unsigned period = 8U * map_.swizzle_bytes;
        period != 0 && tile.address() % period != 0)
      warp_.machine().notify(&Observer::on_misuse,
                             Misuse{warp_,
                                    op_,
                                    lane_,
                                    Id::swizzle_starts_midway,
                                    {{"past", s64(tile.address() % period)}, {"period", period}},
                                    tile.region,
                                    s64(tile.offset)});
    const std::size_t pitch = std::max<std::size_t>(row_bytes, map_.swizzle_bytes);
    room_at(tile, (rows - 1) * pitch + row_bytes);
    for (std::size_t row = 0; row < rows; ++row) plan_row(row, tile.address() + row * pitch, loads);
  }

  void start() {
    if (!(op_.mode & counted))
      return warp_.async.copies[AsyncWork::bulk_copy].add(issue(to_.region, nullptr, true));
    const Location own = locate(warp_, op_, lane_, input(barrier_input));
    if (!own.region) throw Abort{Outcome::illegal_address};
    if (!(op_.mode & multicast) || !own.region->owner) {
      Mbarrier& barrier = mbarrier_at(warp_, op_, lane_, own);
      return count_on(barrier, warp_, lane_, issue(to_.region, &barrier, true));
    }
    const auto& blocks = warp_.block().cluster().blocks();
    const Mask ranks = u16(input(blocks_input));
    for (const unsigned rank : each(ranks)) {
      if (rank >= blocks.size())
        stop(Id::no_such_rank, {{"rank", rank}, {"blocks", std::ssize(blocks)}}, Outcome::trapped);
      const auto there = [&](Region* region) {
        return region ? blocks[rank]->shared_near(region->base) : nullptr;
      };
      Mbarrier& barrier = mbarrier_at(warp_, op_, lane_, {there(own.region), own.offset});
      count_on(barrier, warp_, lane_,
               issue(there(to_.region), &barrier, rank == first_lane(ranks)));
    }
  }

 private:
  struct Piece {
    std::size_t from;
    std::size_t to;
    unsigned bytes;  // That the source has. The rest is filled.
  };

  u64 input(unsigned i) const { return warp_.in(op_, i)[lane_]; }
  s64 corner(unsigned axis) const { return s32(input(size_input + axis)); }
  std::size_t extent(unsigned axis) const { return (map_.box[axis] - 1U) / map_.steps[axis] + 1; }

  [[noreturn]] void stop(Id id, std::map<std::string, s64> figures, Outcome outcome,
                         Advice advice = {}) const {
    stop_for(warp_,
             {.warp = warp_,
              .op = op_,
              .lane = lane_,
              .id = id,
              .figures = std::move(figures),
              .advice = advice},
             outcome);
  }

  // How many of these bytes are there.
  std::size_t room_at(Location place, std::size_t bytes) const {
    const std::size_t room = place.region->size - place.offset;
    if (room < bytes)
      warp_.machine().notify(&Observer::on_misuse,
                             Misuse{warp_,
                                    op_,
                                    lane_,
                                    Id::bulk_copy_overrun,
                                    {{"bytes", s64(bytes)}, {"size", s64(place.region->size)}},
                                    place.region,
                                    s64(place.offset)});
    return std::min(room, bytes);
  }

  void read_map(Address address) {
    const std::span<const std::byte> bytes = peek(warp_, lane_, address);
    const Region* region = warp_.machine().memory.near(address);
    if (!region || bytes.size() < sizeof map_ || address % map_alignment != 0)
      stop(Id::bad_tensor_map, {}, Outcome::illegal_address, Advice::tensor_map_out_of_reach);
    std::memcpy(static_cast<void*>(&map_), bytes.data(), sizeof map_);
    if (map_.mark != TensorMap::valid) stop(Id::bad_tensor_map, {}, Outcome::illegal_instruction);
    if (const std::size_t rank = op_.in.size() - size_input; rank != map_.rank)
      stop(Id::tensor_rank_differs, {{"given", s64(rank)}, {"rank", map_.rank}},
           Outcome::illegal_instruction);
    type_ = map_.type;
  }

  void check_corner(bool loads) const {
    if (corner(0) * type_.size % piece_bytes != 0)
      stop(Id::box_corner_misaligned, {{"corner", corner(0)}, {"step", piece_bytes / type_.size}},
           Outcome::illegal_instruction);
    for (unsigned axis = 0; axis < map_.rank && !loads; ++axis)
      if (corner(axis) < 0)
        stop(Id::box_stored_before_tensor, {{"corner", corner(axis)}},
             Outcome::illegal_instruction);
  }

  // A card stores whole pieces, even where a row of the tensor ends within one.
  void plan_row(std::size_t row, Address in_tile, bool loads) {
    const Location tile = loads ? to_ : from_;
    const Location tensor = loads ? from_ : to_;
    std::size_t start = tensor.offset;
    bool is_inside = true;
    for (unsigned axis = 1; axis < map_.rank; row /= extent(axis++)) {
      const auto index = u64(corner(axis) + s64(row % extent(axis) * map_.steps[axis]));
      is_inside &= index < map_.sizes[axis];
      start += index * map_.strides[axis];
    }
    const auto row_end = s64(map_.sizes[0] * type_.size);
    for (std::size_t at = 0; at < std::size_t{map_.box[0]} * type_.size; at += piece_bytes) {
      const s64 column = corner(0) * type_.size + s64(at);
      auto bytes = unsigned(
          is_inside && column >= 0 ? std::clamp<s64>(row_end - column, 0, piece_bytes) : 0);
      const std::size_t global = start + std::size_t(column);
      if (bytes != 0 && !tensor.region->holds(tensor.region->base + global, bytes)) {
        warp_.machine().notify(&Observer::on_misuse, Misuse{warp_,
                                                            op_,
                                                            lane_,
                                                            Id::tensor_beyond_buffer,
                                                            {{"size", s64(tensor.region->size)}},
                                                            tensor.region,
                                                            s64(global)});
        bytes = 0;
      }
      const Address shared = swizzled(in_tile + at, map_.swizzle_bytes);
      if (!tile.region->holds(shared, piece_bytes)) {
        room_at(tile, shared + piece_bytes - tile.address());
        continue;
      }
      const std::size_t offset = shared - tile.region->base;
      if (loads)
        pieces_.push_back({global, offset, bytes});
      else if (bytes != 0 && tensor.region->holds(tensor.region->base + global, piece_bytes))
        pieces_.push_back({offset, global, piece_bytes});
      else if (bytes != 0)
        tails_.push_back({offset, global, unsigned(tensor.region->size - global)});
    }
  }

  std::array<std::byte, piece_bytes> contents(const Piece& piece) const {
    constexpr u32 fill_nan = 0x7ff77ff7;
    std::array<u32, piece_bytes / 4> words;
    words.fill(map_.fills_with_nan ? fill_nan : 0);
    if (piece.bytes == piece_bytes)
      std::memcpy(words.data(), from_.region->data + piece.from, piece_bytes);
    else if (piece.bytes != 0)
      std::memcpy(words.data(), from_.region->data + piece.from, piece.bytes);
    if (map_.rounds_to_tf32 && (op_.mode & counted))
      for (unsigned i = 0; i < piece.bytes / 4; ++i) words[i] = tf32_bits(words[i], {});
    return std::bit_cast<std::array<std::byte, piece_bytes>>(words);
  }

  void announce_reads(std::span<const Piece> pieces, const AsyncAccess& async) const {
    Mask whole = 0;
    for (unsigned i = 0; i < pieces.size(); ++i) {
      whole |= Mask(pieces[i].bytes == piece_bytes) << i;
      if (pieces[i].bytes % piece_bytes == 0) continue;
      Lanes bytes;
      std::iota(bytes.begin(), bytes.end(), pieces[i].from);
      announce(warp_, accesses_.load_byte, *from_.region, bit(pieces[i].bytes) - 1, bytes, async);
    }
    announce(warp_, accesses_.load, *from_.region, whole, async.source_offsets, async);
  }

  SharedWork issue(Region* to, Mbarrier* barrier, bool reads) const {
    AsyncAccess async{
        std::make_shared<AsyncWork>(AsyncWork{.kind = AsyncWork::bulk_copy,
                                              .op = &op_,
                                              .warp = &warp_,
                                              .unfinished = bit(lane_),
                                              .barrier = barrier,
                                              .issued_in = barrier ? barrier->phase : 0,
                                              .bytes = bytes_,
                                              .to = to,
                                              .update = op_.update,
                                              .type = type_}),
        lane_, from_.region};
    std::vector<AsyncWork::Write>& writes = async.work->writes;
    writes.reserve(pieces_.size());
    for (std::size_t first = 0; first < pieces_.size(); first += warp_size) {
      const auto batch = std::span(pieces_).subspan(
          first, std::min<std::size_t>(warp_size, pieces_.size() - first));
      for (unsigned i = 0; i < batch.size(); ++i) {
        async.source_offsets[i] = batch[i].from;
        async.source_bytes[i] = u8(batch[i].bytes);
      }
      if (reads) announce_reads(batch, async);
      Lanes offsets{};
      std::array<std::array<std::byte, piece_bytes>, warp_size> stored;
      for (unsigned i = 0; i < batch.size(); ++i) {
        offsets[i] = batch[i].to;
        stored[i] = contents(batch[i]);
        writes.push_back({batch[i].to, piece_bytes, u8(lane_), stored[i]});
      }
      announce(warp_, accesses_.store, *to, all_lanes >> (warp_size - batch.size()), offsets, async,
               stored[0].data());
    }
    for (const Piece& tail : tails_) {
      writes.push_back({tail.to, u8(tail.bytes), u8(lane_), contents(tail)});
      warp_.machine().notify(&Observer::on_supplied, *to, tail.to, tail.bytes);
    }
    return async.work;
  }

  Warp& warp_;
  const Op& op_;
  CopyAccesses accesses_;
  unsigned lane_;
  Type type_;
  TensorMap map_;
  Location from_;
  Location to_;
  std::size_t bytes_ = 0;  // That an mbarrier counts.
  std::vector<Piece> pieces_;
  std::vector<Piece> tails_;  // Stored where the buffer itself ends within a piece.
};

template <void (BulkCopy::*plan)()>
void run_bulk_copy(Warp& warp, const Op& op, Mask lanes) {
  for (const unsigned lane : each(lanes)) {
    BulkCopy copy(warp, op, lane);
    (copy.*plan)();
    copy.start();
  }
}

}  // namespace

void decode_bulk_copy(Decoder& d, bool reduces) {
  const bool of_tensor = d.has("tensor");
  const bool is_counted = d.has("mbarrier::complete_tx::bytes");
  d.require(is_counted != d.has("bulk_group"));
  const std::array spaces{d.space(), d.space()};
  CopyAccesses::add(d, spaces,
                    {d.value_of(d.operand(0), b64_type), d.value_of(d.operand(1), b64_type)},
                    piece_bytes, true, reduces ? Op::atomic : Op::store);
  if (reduces) d.op.update = decode_update(d);
  if (reduces && !of_tensor) d.op.source_type = d.type();
  d.op.order = is_counted ? Order::release : Order::weak;
  d.op.mode = (is_counted ? counted : 0) | (d.has("multicast::cluster") ? multicast : 0);
  d.has("L2::cache_hint");

  std::size_t next = of_tensor ? 2 : 3;
  for (const BulkMode given : {counted, multicast})
    d.op.mode& given ? d.input(next++, b64_type) : d.input_constant(0);
  if (of_tensor) {
    d.has("tile");
    const std::vector<ptx::Operand>& corner = d.operand(is_counted ? 1 : 0).items;
    d.require(d.one_of({"1d", "2d", "3d", "4d", "5d"}) + 1 == corner.size());
    for (const ptx::Operand& coordinate : corner) d.input(coordinate, b32_type);
  } else {
    d.input(2, b32_type);
  }
  d.op.run = of_tensor ? run_bulk_copy<&BulkCopy::plan_box> : run_bulk_copy<&BulkCopy::plan_bytes>;
}

}  // namespace lab::sim
