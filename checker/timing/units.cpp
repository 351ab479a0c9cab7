#include "timing/units.hpp"

#include <algorithm>
#include <initializer_list>

namespace lab::timing {
namespace {

// clang-format off
enum Opcode : std::uint16_t {
  FMNMX = 0x009, LOP3 = 0x012, SHF = 0x019, FMUL = 0x020, FADD = 0x021, FFMA = 0x023,
  IMAD = 0x024, IMAD_WIDE = 0x025, IDP = 0x026, IMAD_HI = 0x027, DMUL = 0x028, DADD = 0x029,
  DSETP = 0x02a, DFMA = 0x02b, HADD2 = 0x030, HFMA2 = 0x031, HMUL2 = 0x032, HFMA2_MMA = 0x035,
  VIADD = 0x036, IMMA = 0x037, LDSM = 0x03b, HMMA = 0x03c, DMMA = 0x03f, STSM = 0x044,
  first_uniform = 0x080, VOTEU = 0x086, FLO = 0x100, MUFU = 0x108, FRND_64 = 0x113, S2R = 0x119,
  BAR = 0x11d, CALL = 0x144, BRA = 0x147, BRX = 0x149, EXIT = 0x14d, RET = 0x150, LD = 0x180,
  LDG = 0x181, LDC = 0x182, LDL = 0x183, LDS = 0x184, ST = 0x185, STG = 0x186, STL = 0x187,
  STS = 0x188, SHFL = 0x189, ATOM = 0x18a, ATOM_CAS = 0x18b, ATOMS = 0x18c, ATOMS_CAS = 0x18d,
  RED = 0x18e, MEMBAR = 0x192, MATCH = 0x1a1, ATOMG_FLOAT = 0x1a3, RED_FLOAT = 0x1a6,
  ATOMG = 0x1a8, ATOMG_CAS = 0x1a9, LDGSTS = 0x1ae, S2UR = 0x1c3, REDUX = 0x1c4,
  first_warpgroup_product = 0x1f0,
};
// clang-format on

bool is_any(std::string_view opcode, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, opcode) != 0;
}

Unit unit_of_access(const sim::Op& op) {
  if (op.is(sim::Op::parameter)) return Unit::none;
  if (op.is(sim::Op::asynchronous)) return Unit::copy;
  switch (op.space) {
    case ptx::Space::shared: return Unit::shared;
    case ptx::Space::local: return Unit::local;
    case ptx::Space::constant: return Unit::constant;
    default: return Unit::global;
  }
}

}  // namespace

Unit unit_of(const ptx::Sass& sass) {
  // clang-format off
  switch (sass.opcode()) {
    case FMUL: case FADD: case FFMA: case VIADD: return Unit::fp32;
    case HADD2: case HFMA2: case HMUL2: case HFMA2_MMA: return Unit::half;
    case IMAD: case IDP: return Unit::multiply;
    case IMAD_WIDE: case IMAD_HI: return Unit::wide_multiply;
    case DMUL: case DADD: case DSETP: case DFMA: return Unit::fp64;
    case IMMA: case HMMA: case DMMA: return Unit::tensor;
    case S2R: case S2UR: return Unit::system;
    case LDC: return Unit::constant;
    case SHFL: case MATCH: case REDUX: return Unit::shuffle;
    case BAR: return Unit::barrier;
    case MEMBAR: return Unit::fence;
    case LDGSTS: return Unit::copy;
    case LDS: case STS: case ATOMS: case ATOMS_CAS: case LDSM: case STSM: return Unit::shared;
    case LDL: case STL: return Unit::local;
    case LD: case LDG: case ST: case STG: case ATOM: case ATOM_CAS: case RED: case RED_FLOAT:
    case ATOMG: case ATOMG_CAS: case ATOMG_FLOAT: return Unit::global;
    default: break;
  }
  // clang-format on
  if (sass.opcode() < first_uniform) return Unit::integer;
  if (sass.opcode() >= FLO && sass.opcode() <= FRND_64) return Unit::special;
  return sass.opcode() >= first_warpgroup_product ? Unit::tensor : Unit::none;
}

Unit unit_of(const sim::Op& op) {
  if (op.is_access()) return unit_of_access(op);
  if (op.matrix) return op.matrix->depth != 0 ? Unit::tensor : Unit::none;
  if (op.kind == sim::Op::barrier) return Unit::barrier;
  if (op.kind == sim::Op::fence) return Unit::fence;
  if (op.opcode == "shfl") return Unit::shuffle;
  if (op.kind > sim::Op::test) return Unit::none;
  if (op.type.is_float() && op.type.size == 8) return Unit::fp64;
  if (is_any(op.opcode, {"ex2", "lg2", "sin", "cos", "tanh", "rsqrt", "popc", "clz"}))
    return Unit::special;
  if (op.type.is_float()) return Unit::fp32;
  return is_any(op.opcode, {"mul", "mad", "div", "rem", "mov"}) ? Unit::multiply : Unit::integer;
}

bool marks_a_copy(const ptx::Sass& sass, const sim::Op& op) {
  if (sass.opcode() == LOP3) return op.type.size == 4 && is_any(op.opcode, {"and", "or", "xor"});
  if (sass.opcode() == SHF) return op.type.size == 4 && is_any(op.opcode, {"shl", "shr", "shf"});
  if (sass.opcode() == FMNMX) return is_any(op.opcode, {"min", "max"});
  if (sass.opcode() == MUFU) return is_any(op.opcode, {"ex2", "lg2", "rsqrt", "div", "sqrt"});
  switch (unit_of(sass)) {
    case Unit::fp32:
    case Unit::half:
    case Unit::fp64: return op.type.is_float() && is_any(op.opcode, {"add", "sub", "mul", "fma"});
    case Unit::tensor: return op.matrix != nullptr;
    case Unit::shuffle: return op.opcode == "shfl";
    case Unit::barrier: return op.kind == sim::Op::barrier;
    case Unit::copy: return true;
    case Unit::local: return op.space == ptx::Space::local && op.is_access();
    case Unit::shared: return is_any(op.opcode, {"ld", "st"}) && op.is_visible_access();
    case Unit::global: return is_any(op.opcode, {"ld", "st", "atom", "red"});
    default: return false;
  }
}

bool merges_lanes(const ptx::Sass& sass) {
  constexpr unsigned count_of_lanes = 0xD;  // ATOMS.POPC.INC
  return sass.opcode() == VOTEU || sass.opcode() == REDUX ||
         (sass.opcode() == ATOMS && (sass.high >> 24 & 0xF) == count_of_lanes);
}

unsigned register_conflicts(const ptx::Sass& sass, const ptx::Sass& before) {
  if (sass.opcode() != FFMA || !sass.has_only_registers()) return 0;
  constexpr unsigned zero_register = 255;
  const auto sources = sass.sources();
  std::array<unsigned, 2> reads{};
  for (unsigned place = 0; place < sources.size(); ++place) {
    const bool is_at_hand = before.keeps_source(place) && before.sources()[place] == sources[place];
    const bool is_repeat =
        std::count(sources.begin(), sources.begin() + place, sources[place]) != 0;
    reads[sources[place] % 2] += !is_at_hand && !is_repeat && sources[place] != zero_register;
  }
  return std::max({reads[0], reads[1], 1U}) - 1;
}

Flow flow_of(const ptx::Sass& sass) {
  switch (sass.opcode()) {
    case BRA: return Flow::branch;
    case CALL: return Flow::call;
    case BRX: return Flow::indirect;
    case EXIT:
    case RET: return Flow::end;
    default: return Flow::straight;
  }
}

}  // namespace lab::timing
