// Texture fetches and surface accesses. The prelude turns each into
//
//   __cuda2ir_texture("__itex2DLod", 'f', 4, 2, &value, object, x, y, level)
//
// which names the operation and gives the value's kind of number, their size
// and their count. The name spells out the PTX instruction and its operands.

#include "Passes/Lowering/Calls.h"
#include "Passes/Passes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {
namespace {

class Access {
public:
  Access(IRBuilder<> &B, CallInst &Call) : B(B), Pending(Call.args()) {
    getConstantStringInfo(next(), Name);
    Kind = number();
    Bytes = number();
    Count = number();
    Texel = next();
    Name.consume_back("_v2");
    Sparse = Name.consume_back("_sparse");
    Layered = Name.contains("Layered");
    Cube = Name.contains("Cubemap");
    Dimensions = Name.contains("1D") ? 1 : Name.contains("2D") ? 2 : 3;
  }

  void lower() {
    if (Name.starts_with("__itex"))
      fetch();
    else
      accessSurface();
  }

private:
  Value *next() { return Pending[Used++]; }
  unsigned number() { return cast<ConstantInt>(next())->getZExtValue(); }

  /// Makes V an operand of the inline PTX, and returns its name there.
  std::string operand(Value *V) {
    Operands.push_back(V);
    return "$" + std::to_string(Results.size() + Operands.size() - 1);
  }

  /// PTX has no vectors of three: the last element is repeated.
  static std::string vectorOf(SmallVector<std::string> Elements) {
    if (Elements.size() == 3)
      Elements.push_back(std::string(Elements.back()));
    return "{" + join(Elements, ", ") + "}";
  }

  std::string resultVector(unsigned Size) const {
    SmallVector<std::string> Names;
    for (unsigned I = 0; I < Size; ++I)
      Names.push_back("$" + std::to_string(I));
    return vectorOf(Names);
  }

  std::string geometry() const {
    return (Layered ? "a" : "") +
           (Cube ? "cube" : std::to_string(Dimensions) + "d");
  }

  std::string address() {
    std::string Object = operand(next());
    SmallVector<std::string> Coordinates;
    for (unsigned I = 0; I < Dimensions; ++I)
      Coordinates.push_back(operand(next()));
    if (Layered)
      Coordinates.insert(Coordinates.begin(), operand(next()));
    return "[" + Object + ", " + vectorOf(Coordinates) + "]";
  }

  Value *element(Value *Base, Type *T, unsigned Index) {
    return B.CreateConstInBoundsGEP1_32(T, Base, Index);
  }

  std::string gradient() {
    Value *Given = next();
    SmallVector<std::string> Parts;
    for (unsigned I = 0; I < Dimensions; ++I)
      Parts.push_back(operand(
          Dimensions == 1 ? Given
                          : B.CreateLoad(B.getFloatTy(),
                                         element(Given, B.getFloatTy(), I))));
    return vectorOf(Parts);
  }

  /// One of several instructions, by a selector that is a constant only after
  /// inlining. ptxas keeps just the one that is chosen.
  std::string choose(Value *Selector, StringRef Before,
                     ArrayRef<StringRef> Choices, StringRef After) {
    std::string Chosen = operand(Selector), Text = ".reg .pred chosen;";
    for (auto [Index, Choice] : enumerate(Choices))
      Text += (" setp.eq.s32 chosen, " + Chosen + ", " + Twine(Index) +
               "; @chosen " + Before + Choice + After)
                  .str();
    return Text;
  }

  void storeTexel(Value *Result) {
    Type *Stored =
        Results[0]->isFloatTy() ? Results[0] : B.getIntNTy(Bytes * 8);
    for (unsigned I = 0; I < Count; ++I)
      B.CreateStore(B.CreateTrunc(Results.size() == 1
                                      ? Result
                                      : B.CreateExtractValue(Result, I),
                                  Stored),
                    element(Texel, Stored, I));
  }

  void fetch() {
    Results.assign(4, Kind == 'f' ? B.getFloatTy() : B.getInt32Ty());
    Results.append(Sparse, B.getInt16Ty());
    std::string Tail = "." + geometry() + ".v4." + char(Kind) + "32" +
                       (Name.ends_with("fetch") ? ".s32 " : ".f32 ") +
                       resultVector(4) + (Sparse ? "|resident, " : ", ") +
                       address();
    std::string Text;
    if (Name.ends_with("gather")) {
      Text = choose(next(), "tld4.", {"r", "g", "b", "a"}, Tail + ";");
    } else if (Name.ends_with("Grad")) {
      std::string AlongX = gradient();
      Text = "tex.grad" + Tail + ", " + AlongX + ", " + gradient() + ";";
    } else if (Name.ends_with("Lod")) {
      Text = "tex.level" + Tail + ", " + operand(next()) + ";";
    } else {
      Text = "tex" + Tail + ";";
    }
    if (Sparse)
      Text = ".reg .pred resident; " + Text + " selp.u16 $4, 1, 0, resident;";
    Value *Result =
        createPtx(B, "{ " + Text + " }", Results, Operands, PtxEffects::None);
    storeTexel(Result);
    if (Sparse)
      B.CreateStore(
          B.CreateTrunc(B.CreateExtractValue(Result, 4), B.getInt8Ty()),
          next());
  }

  void accessSurface() {
    // The faces of a cubemap are the layers of a 2-D surface.
    if (std::exchange(Cube, false)) {
      Layered = true;
      Dimensions = 2;
    }
    Type *Stored = B.getIntNTy(Bytes * 8);
    Type *Register = Bytes == 1 ? B.getInt16Ty() : Stored;
    bool Reads = Name.ends_with("read");
    if (Reads)
      Results.assign(Count, Register);
    std::string Head = (Reads ? "suld.b." : "sust.b.") + geometry() +
                       (Count > 1 ? ".v" + std::to_string(Count) : "") + ".b" +
                       std::to_string(Bytes * 8) + ".";
    std::string Tail = " " + address();
    if (Reads) {
      Tail = " " + resultVector(Count) + "," + Tail;
    } else {
      SmallVector<std::string> Values;
      for (unsigned I = 0; I < Count; ++I)
        Values.push_back(operand(B.CreateZExt(
            B.CreateLoad(Stored, element(Texel, Stored, I)), Register)));
      Tail += ", " + vectorOf(Values);
    }
    std::string Text =
        choose(next(), Head, {"zero", "clamp", "trap"}, Tail + ";");
    Value *Result =
        createPtx(B, "{ " + Text + " }", Results, Operands, PtxEffects::Memory);
    if (Reads)
      storeTexel(Result);
  }

  IRBuilder<> &B;
  SmallVector<Value *> Pending;
  unsigned Used = 0;

  StringRef Name;
  unsigned Kind, Bytes, Count, Dimensions;
  bool Sparse, Layered, Cube;
  Value *Texel;
  SmallVector<Type *> Results;
  SmallVector<Value *> Operands;
};

} // namespace

bool lowerTextures(Module &M) {
  return lowerCalls(M, [](StringRef Name) -> CallLowering {
    if (Name != "__cuda2ir_texture")
      return nullptr;
    return [](IRBuilder<> &B, CallInst &Call) {
      Access(B, Call).lower();
      return nullptr;
    };
  });
}

} // namespace cuda2ir
