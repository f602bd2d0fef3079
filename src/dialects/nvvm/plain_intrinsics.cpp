#include "dialects/nvvm/plain_intrinsics.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::nvvm {
namespace {

using llvm::StringRef;

/// In `name`, `{a,b=c}` is a choice of spellings, and `@1`, `@2`… in `ptx` stand for those made: `a`, or `c` for `b`.
/// A last `*` takes any overload's suffix. `ptx` without a `$` is the name of an instruction on all the operands.
/// `signature` is "outputs:inputs", where a digit is the register for the PTX type that that choice gives.
struct Row {
  std::string_view name, ptx, signature;
  Availability needs = {};
  bool isPure = true;
};

constexpr Availability from(Chip chip, PtxVersion version) { return {ChipSet::since(chip), version}; }
constexpr Availability anyChip = {}, sm53 = from(Chip::sm_53, 42), sm60 = from(Chip::sm_60, 50),
                       sm80 = from(Chip::sm_80, 70), sm86 = from(Chip::sm_86, 72), sm90 = from(Chip::sm_90, 78);
constexpr Availability tensorMaps = {ChipSet::only(Chip::sm_90a) | blackwellChips, 83};
constexpr bool impure = false;

// clang-format off
constexpr Row rows[] = {
    // f32 and f64.
    {"{add,mul,div}.{rn,rz,rm,rp}{,.ftz}.f",           "@1.@2@3.f32",               "f:ff"},
    {"{add,mul,div}.{rn,rz,rm,rp}.d",                  "@1.@2.f64",                 "d:dd"},
    {"add.{rn,rz,rm,rp}{,.ftz}.sat.f",                 "add.@1@2.sat.f32",          "f:ff"},
    {"fma.{rn,rz,rm,rp}{,.ftz}{,.sat}.f",              "fma.@1@2@3.f32",            "f:fff"},
    {"fma.{rn,rz,rm,rp}.d",                            "fma.@1.f64",                "d:ddd"},
    {"div.approx{,.ftz}.f",                            "div.approx@1.f32",          "f:ff"},
    {"div.full{,.ftz}",                                "div.full@1.f32",            "f:ff"},
    {"{rcp,sqrt}.{rn,rz,rm,rp,approx}{,.ftz}.f",       "@1.@2@3.f32",               "f:f"},
    {"{rcp,sqrt}.{rn,rz,rm,rp}.d",                     "@1.@2.f64",                 "d:d"},
    {"sqrt.f",                                         "sqrt.rn.f32",               "f:f"},
    {"rcp.approx.ftz.d",                               "rcp.approx.ftz.f64",        "d:d"},
    {"rsqrt.approx{,.ftz}.{f=f32,d=f64}",              "rsqrt.approx@1.@2",         "2:2"},
    {"{ex2,lg2,sin,cos}.approx{,.ftz}.{f,f32}",        "@1.approx@2.f32",           "f:f"},
    {"{floor=rmi,ceil=rpi,trunc=rzi,round=rni}{,.ftz}.f", "cvt.@1@2.f32.f32",       "f:f"},
    {"{floor=rmi,ceil=rpi,trunc=rzi,round=rni}.d",     "cvt.@1.f64.f64",            "d:d"},
    {"saturate{,.ftz}.f",                              "cvt@1.sat.f32.f32",         "f:f"},
    {"saturate.d",                                     "cvt.sat.f64.f64",           "d:d"},
    {"fabs{,.ftz}.{f,f32}",                            "abs@1.f32",                 "f:f"},
    {"fabs.{d,f64}",                                   "abs.f64",                   "d:d"},
    {"f{min,max}{,.ftz}.f",                            "@1@2.f32",                  "f:ff"},
    {"f{min,max}.d",                                   "@1.f64",                    "d:dd"},
    {"f{min,max}{,.ftz}.nan.f",                        "@1@2.NaN.f32",              "f:ff", sm80},
    {"f{min,max}{,.ftz}{,.nan=.NaN}.xorsign.abs.{f=f32,f16,f16x2}", "@1@2@3.xorsign.abs.@4", "4:44", sm86},

    // f16 and bf16.
    {"f{min,max}{,.nan=.NaN}.xorsign.abs.{bf16,bf16x2}", "@1@2.xorsign.abs.@3",     "3:33", sm86},
    {"f{min,max}{,.ftz}{,.nan=.NaN}.{f16,f16x2}",      "@1@2@3.@4",                 "4:44", sm80},
    {"f{min,max}{,.nan=.NaN}.{bf16,bf16x2}",           "@1@2.@3",                   "3:33", sm80},
    {"fma.rn{,.ftz}{,.sat}.{f16,f16x2}",               "fma.rn@1@2.@3",             "3:333", sm53},
    {"fma.rn{,.ftz}.relu.{f16,f16x2}",                 "fma.rn@1.relu.@2",          "2:222", sm80},
    {"fma.rn{,.relu}.{bf16,bf16x2}",                   "fma.rn@1.@2",               "2:222", sm80},
    {"fabs{,.ftz}.{f16,v2f16=f16x2}",                  "abs@1.@2",                  "2:2", from(Chip::sm_53, 65)},
    {"{fabs=abs,abs,neg}.{bf16,bf16x2,v2bf16=bf16x2}", "@1.@2",                     "2:2", sm80},
    {"ex2.approx.{f16,f16x2,v2f16=f16x2}",             "ex2.approx.@1",             "1:1", from(Chip::sm_75, 70)},
    {"ex2.approx.ftz.{bf16,v2bf16=bf16x2}",            "ex2.approx.ftz.@1",         "1:1", sm90},

    // Conversions.
    {"d2f.{rn,rz,rm,rp}{,.ftz}",                       "cvt.@1@2.f32.f64",          "f:d"},
    {"d2{i=s32,ui=u32,ll=s64,ull=u64}.{rn,rz,rm,rp}",  "cvt.@2i.@1.f64",            "1:d"},
    {"f2{i=s32,ui=u32,ll=s64,ull=u64}.{rn,rz,rm,rp}{,.ftz}", "cvt.@2i@3.@1.f32",    "1:f"},
    {"{i=s32,ui=u32,ll=s64,ull=u64}2{f=f32,d=f64}.{rn,rz,rm,rp}", "cvt.@3.@2.@1",   "2:1"},
    {"f2h.rn{,.ftz}",                                  "cvt.rn@1.f16.f32",          "h:f"},
    {"h2f",                                            "cvt.f32.f16",               "f:h"},
    {"f2f16.{rn,rz}",                                  "cvt.@1.f16.f32",            "h:f"},
    {"f2{f16,bf16}.{rn,rz}{,.relu}",                   "cvt.@2@3.@1.f32",           "h:f", sm80},
    {"f2{f16,bf16}.{rn,rz}{,.relu}.satfinite",         "cvt.@2@3.satfinite.@1.f32", "h:f", from(Chip::sm_80, 81)},
    {"lohi.i2d",                                       "mov.b64 $0, {$1, $2};",     "d:rr"},
    {"d2i.lo",                                         "cvt.u32.u64",               "r:d"},
    {"d2i.hi",                    "{ .reg .b32 %low; mov.b64 {%low, $0}, $1; }",    "r:d"},
    {"bitcast.{f2i=b32,i2f=b32,d2ll=b64,ll2d=b64}",    "mov.@1",                    "1:1"},
    {"move.{i16=b16,i32=b32,i64=b64,float=b32,double=b64}", "mov.@1",               "1:1"},

    // Integers.
    {"mulhi.{s=s16,us=u16,i=s32,ui=u32,ll=s64,ull=u64}", "mul.hi.@1",               "1:11"},
    {"mul24.{i=s32,ui=u32}",                           "mul24.lo.@1",               "r:rr"},
    {"sad.{s=s16,us=u16,i=s32,ui=u32,ll=s64,ull=u64}", "sad.@1",                    "1:111"},
    {"{min,max}.{s=s16,us=u16,i=s32,ui=u32,ll=s64,ull=u64}", "@1.@2",               "2:22"},
    {"abs.{i=s32,ll=s64}",                             "abs.@1",                    "1:1"},
    {"{clz,popc}.{i=b32,ll=b64}",                      "@1.@2",                     "r:2"},
    {"brev{32=b32,64=b64}",                            "brev.@1",                   "1:1"},
    {"prmt",                                           "prmt.b32",                  "r:rrr"},
    {"rotate.b32",                             "shf.l.wrap.b32 $0, $1, $1, $2;",    "r:rr"},
    {"fsh{l,r}.clamp{,.i32}",                  "shf.@1.clamp.b32 $0, $2, $1, $3;",  "r:rrr"},
    {"flo.{s,u}.i{32,64}",                     "{ .reg .pred %shift; setp.ne.b32 %shift, $2, 0; @%shift bfind.shiftamt.@1@2 $0, $1; "
                                               "@!%shift bfind.@1@2 $0, $1; }",    "r:2n"},
    {"fns",                                            "fns.b32",                   "r:rrr", from(Chip::sm_50, 60)},
    {"bmsk.{clamp,wrap}",                              "bmsk.@1.b32",               "r:rr", from(Chip::sm_70, 76)},
    {"{sext=s32,zext=u32}.{clamp,wrap}",               "szext.@2.@1",               "r:rr", from(Chip::sm_70, 76)},

    // Memory. The last argument of ldg and ldu is an alignment.
    {"isspacep.{const,global,local,shared}",           "isspacep.@1",               "b:l"},
    {"isspacep.shared.cluster",                        "isspacep.shared::cluster",  "b:l", sm90},
    {"{ldg=ld.global.nc,ldu=ldu.global}.global.{i,f,p}.{i8=u8,i16=b16,f16=b16,bf16=b16,i32=b32,f32=b32,v2f16=b32,v2bf16=b32,"
     "i64=b64,f64=b64,p0=b64,p1=b64}*",                "@1.@3 $0, [$1];",           "3:an", anyChip, impure},
    {"atomic.{add=add.u,exch=exch.b,min=min.s,max=max.s,inc=inc.u,dec=dec.u,and=and.b,or=or.b,xor=xor.b}.gen.i.{cta,sys}.i{32,64}*",
                                                       "atom.@2.@1@3 $0, [$1], $2;",        "3:a3", sm60, impure},
    {"atomic.add.gen.f.{cta,sys}.{f32,f64}*",          "atom.@1.add.@2 $0, [$1], $2;",      "2:a2", sm60, impure},
    {"atomic.cas.gen.i.{cta,sys}.i{32,64}*",           "atom.@1.cas.b@2 $0, [$1], $2, $3;", "2:a22", sm60, impure},
    {"atomic.cas.gen.i.{cta,sys}.i16*",                "atom.@1.cas.b16 $0, [$1], $2, $3;", "h:ahh", from(Chip::sm_70, 63), impure},
    {"atomic.load.{inc,dec}.32{.p0=,.p1=.global,.p3=.shared}",  "atom@2.@1.u32 $0, [$1], $2;", "r:ar", anyChip, impure},
    {"atomic.load.add.f32{.p0=,.p1=.global,.p3=.shared}",       "atom@1.add.f32 $0, [$1], $2;", "f:af", anyChip, impure},
    {"atomic.load.add.f64{.p0=,.p1=.global,.p3=.shared}",       "atom@1.add.f64 $0, [$1], $2;", "d:ad", sm60, impure},

    // Textures and surfaces, by their handles.
    {"{txq,suq}.{width,height,depth,array.size=array_size,channel.order=channel_order,channel.data.type=channel_data_type}",
     "@1.@2.b32 $0, [$1];", "r:l", anyChip, impure},
    {"txq.{num.samples=num_samples,num.mipmap.levels=num_mipmap_levels}", "txq.@1.b32 $0, [$1];", "r:l", anyChip, impure},
    {"tex.unified.1d.v4{f32,s32,u32}.{f32,s32}", "tex.1d.v4.@1.@2 {$0, $1, $2, $3}, [$4, {$5}];", "rrrr:lr", anyChip, impure},
    {"tex.unified.{2d,1d.array=a1d}.v4{f32,s32,u32}.{f32,s32}",
     "tex.@1.v4.@2.@3 {$0, $1, $2, $3}, [$4, {$5, $6}];", "rrrr:lrr", anyChip, impure},
    {"tex.unified.{3d,2d.array=a2d,cube}.v4{f32,s32,u32}.{f32,s32}",
     "tex.@1.v4.@2.@3 {$0, $1, $2, $3}, [$4, {$5, $6, $7, $7}];", "rrrr:lrrr", anyChip, impure},
    {"tex.unified.cube.array.v4{f32,s32,u32}.f32",
     "tex.acube.v4.@1.f32 {$0, $1, $2, $3}, [$4, {$5, $6, $7, $8}];", "rrrr:lrrrr", anyChip, impure},
    {"tex.unified.1d.level.v4{f32,s32,u32}.f32",
     "tex.level.1d.v4.@1.f32 {$0, $1, $2, $3}, [$4, {$5}], $6;", "rrrr:lrr", anyChip, impure},
    {"tex.unified.{2d,1d.array=a1d}.level.v4{f32,s32,u32}.f32",
     "tex.level.@1.v4.@2.f32 {$0, $1, $2, $3}, [$4, {$5, $6}], $7;", "rrrr:lrrr", anyChip, impure},
    {"tex.unified.{3d,2d.array=a2d,cube}.level.v4{f32,s32,u32}.f32",
     "tex.level.@1.v4.@2.f32 {$0, $1, $2, $3}, [$4, {$5, $6, $7, $7}], $8;", "rrrr:lrrrr", anyChip, impure},
    {"tld4.unified.{r,g,b,a}.2d.v4{f32,s32,u32}.f32",
     "tld4.@1.2d.v4.@2.f32 {$0, $1, $2, $3}, [$4, {$5, $6}];", "rrrr:lrr", anyChip, impure},
    {"tex.unified.cube.array.level.v4{f32,s32,u32}.f32",
     "tex.level.acube.v4.@1.f32 {$0, $1, $2, $3}, [$4, {$5, $6, $7, $8}], $9;", "rrrr:lrrrrr", anyChip, impure},
    {"tex.unified.1d.grad.v4{f32,s32,u32}.f32",
     "tex.grad.1d.v4.@1.f32 {$0, $1, $2, $3}, [$4, {$5}], {$6}, {$7};", "rrrr:lrrr", anyChip, impure},
    {"tex.unified.2d.grad.v4{f32,s32,u32}.f32",
     "tex.grad.2d.v4.@1.f32 {$0, $1, $2, $3}, [$4, {$5, $6}], {$7, $8}, {$9, $10};", "rrrr:lrrrrrr", anyChip, impure},
    {"tex.unified.3d.grad.v4{f32,s32,u32}.f32",
     "tex.grad.3d.v4.@1.f32 {$0, $1, $2, $3}, [$4, {$5, $6, $7, $7}], {$8, $9, $10, $10}, {$11, $12, $13, $13};",
     "rrrr:lrrrrrrrrr", anyChip, impure},
    {"suld.1d.i{8,16,32,64}.{trap,clamp,zero}", "suld.b.1d.b@1.@2 {$0}, [$1, {$2}];", "1:lr", anyChip, impure},
    {"suld.{2d,1d.array=a1d}.i{8,16,32,64}.{trap,clamp,zero}", "suld.b.@1.b@2.@3 {$0}, [$1, {$2, $3}];", "2:lrr", anyChip, impure},
    {"suld.{3d,2d.array=a2d}.i{8,16,32,64}.{trap,clamp,zero}",
     "suld.b.@1.b@2.@3 {$0}, [$1, {$2, $3, $4, $4}];", "2:lrrr", anyChip, impure},
    {"sust.b.1d.i{8,16,32,64}.{trap,clamp,zero}", "sust.b.1d.b@1.@2 [$0, {$1}], {$2};", ":lr1", anyChip, impure},
    {"sust.b.{2d,1d.array=a1d}.i{8,16,32,64}.{trap,clamp,zero}", "sust.b.@1.b@2.@3 [$0, {$1, $2}], {$3};", ":lrr2", anyChip, impure},
    {"sust.b.{3d,2d.array=a2d}.i{8,16,32,64}.{trap,clamp,zero}",
     "sust.b.@1.b@2.@3 [$0, {$1, $2, $3, $3}], {$4};", ":lrrr2", anyChip, impure},

    // Tensor maps.
    {"tensormap.replace.{global.address=global_address.b1024.b64,rank=rank.b1024.b32}{.p1=.global,.p3=.shared::cta}",
     "tensormap.replace.tile@2.@1 [$0], $1;", ":a1", tensorMaps, impure},
    {"tensormap.replace.{box.dim=box_dim.b1024.b32,global.dim=global_dim.b1024.b32,element.stride=element_stride.b1024.b32,"
     "global.stride=global_stride.b1024.b64}{.p1=.global,.p3=.shared::cta}",
     "tensormap.replace.tile@2.@1 [$0], $1, $2;", ":an1", tensorMaps, impure},
    {"tensormap.replace.{elemtype,interleave.layout=interleave_layout,swizzle.mode=swizzle_mode,fill.mode=fill_mode}"
     "{.p1=.global,.p3=.shared::cta}", "tensormap.replace.tile@2.@1.b1024.b32 [$0], $1;", ":an", tensorMaps, impure},
};
// clang-format on

using Choices = std::array<StringRef, 4>;

/// Backtracks, since one spelling may begin another.
bool matches(StringRef pattern, StringRef name, Choices& choices, unsigned made = 0) {
  for (; !pattern.empty() && pattern[0] != '{' && pattern[0] != '*';
       pattern = pattern.drop_front(), name = name.drop_front())
    if (name.empty() || name[0] != pattern[0]) return false;
  if (pattern.empty() || pattern[0] == '*') return name.empty() || (!pattern.empty() && name[0] == '.');
  while (pattern[0] != '}') {
    const StringRef option = pattern.drop_front().take_until([](char c) { return c == ',' || c == '}'; });
    const StringRef spelling = option.take_until([](char c) { return c == '='; });
    pattern = pattern.drop_front(1 + option.size());
    if (!name.starts_with(spelling) ||
        !matches(pattern.split('}').second, name.drop_front(spelling.size()), choices, made + 1))
      continue;
    choices[made] = spelling.size() == option.size() ? spelling : option.drop_front(spelling.size() + 1);
    return true;
  }
  return false;
}

const Row* findRow(StringRef name, Choices& choices) {
  if (!name.consume_front("llvm.nvvm.")) return nullptr;
  const Row* row = llvm::find_if(rows, [&](const Row& each) { return matches(each.name, name, choices); });
  return row == std::end(rows) ? nullptr : row;
}

std::string lettersOf(StringRef signature, const Choices& choices) {
  std::string letters;
  for (const char c : signature) {
    const StringRef type = llvm::isDigit(c) ? choices[c - '1'] : "";
    letters += type.empty() ? c : type.ends_with("64") ? 'l' : type.ends_with("16") || type.ends_with("8") ? 'h' : 'r';
  }
  return letters;
}

} // namespace

std::optional<PlainIntrinsic> findPlainIntrinsic(std::string_view name) {
  Choices choices;
  const Row* row = findRow(name, choices);
  if (!row) return std::nullopt;
  const auto [outputs, inputs] = StringRef(row->signature).split(':');
  PlainIntrinsic result{{}, lettersOf(outputs, choices), lettersOf(inputs, choices), row->needs};
  for (size_t i = 0; i < row->ptx.size(); ++i) {
    const bool isChoice = row->ptx[i] == '@' && llvm::isDigit(row->ptx[i + 1]);
    result.text += isChoice ? std::string_view(choices[row->ptx[++i] - '1']) : row->ptx.substr(i, 1);
  }
  if (row->ptx.find('$') != std::string_view::npos) return result;
  for (size_t i = 0; i < outputs.size() + inputs.size(); ++i)
    result.text.append(i == 0 ? " $" : ", $") += static_cast<char>('0' + i);
  result.text += ';';
  return result;
}

bool isPureIntrinsic(std::string_view name) {
  Choices choices;
  const Row* row = findRow(name, choices);
  return row && row->isPure;
}

} // namespace skerry::nvvm
