#include "Kernel/LaunchRecipe.h"

#include "Kernel/MetadataTuple.h"

#include <cmath>

using namespace llvm;

namespace cuda2ir {

static constexpr uint64_t RecipeVersion = 1;
/// In the order of NumberType::KindType.
static constexpr StringRef TypeLetters = "iuf";

MDNode *writeRecipe(LLVMContext &Context, const LaunchRecipe &Recipe) {
  // Formulas are numbered from 1, and 0 stands for an unknown value.
  DenseMap<const Formula *, uint64_t> Numbers;
  TupleWriter Formulas(Context), Geometry(Context), Arguments(Context),
      Conditions(Context);
  std::vector<FormulaRef> All = Recipe.values();
  append_range(All, Recipe.Conditions);
  forEachPart(All, [&](const FormulaRef &F) {
    TupleWriter Out(Context);
    Out.text(formulaKindNames()[F->Kind])
        .text(TypeLetters[F->Type.Kind] + std::to_string(F->Type.Bits));
    if (F->Operands.empty())
      Out.text(formatNumeric(F->Value, F->Type)).text(F->Name);
    for (const FormulaRef &Operand : F->Operands)
      Out.number(Numbers.lookup(Operand.get()));
    Formulas.node(Out.done());
    Numbers.try_emplace(F.get(), Numbers.size() + 1);
  });
  for (const auto *Shape : {&Recipe.Grid, &Recipe.Block, &Recipe.Cluster})
    for (const FormulaRef &Side : *Shape)
      Geometry.number(Numbers.lookup(Side.get()));
  Geometry.number(Numbers.lookup(Recipe.SharedBytes.get()));
  for (const RecipeArgument &Argument : Recipe.Arguments)
    Arguments.number(Argument.Parameter)
        .number(Argument.Offset)
        .number(Numbers.lookup(Argument.Value.get()))
        .number(Argument.Allocation);
  for (const FormulaRef &Condition : Recipe.Conditions)
    Conditions.number(Numbers.lookup(Condition.get()));
  TupleWriter Out(Context);
  Out.number(RecipeVersion);
  for (TupleWriter *Part : {&Formulas, &Geometry, &Arguments, &Conditions})
    Out.node(Part->done());
  Out.number(Recipe.IsCooperative);
  for (const OptIn &Set : {Recipe.Shared, Recipe.LargeCluster})
    Out.number(Set.Amount).number(Set.LateLine);
  Out.number(Recipe.MayStartEarly);
  return Out.done();
}

static FormulaRef readFormula(TupleReader In,
                              function_ref<FormulaRef(TupleReader &)> Operand) {
  auto Names = formulaKindNames();
  size_t Index = find(Names, In.text()) - Names.begin();
  std::string Spelling = In.text();
  size_t Letter = TypeLetters.find(Spelling[0]);
  unsigned Bits = 0;
  if (Index == Names.size() || Letter == StringRef::npos ||
      StringRef(Spelling).drop_front().getAsInteger(10, Bits) || Bits - 1 > 63)
    return nullptr;
  auto Kind = Formula::KindType(Index);
  NumberType Type = {NumberType::KindType(Letter), Bits};
  if (Kind <= Formula::Undefined) {
    Numeric Value = std::strtold(In.text().c_str(), nullptr);
    if (Type.Kind == NumberType::Real)
      Value = Bits == 32 ? float(Value) : double(Value);
    else if (!(Value >= -0x1p63L && Value < 0x1p64L))
      return nullptr;
    return makeLeaf(Kind, Type, Value, In.text());
  }
  std::vector<FormulaRef> Operands;
  while (!In.atEnd())
    Operands.push_back(Operand(In));
  return makeFormula(Kind, Type, std::move(Operands));
}

std::shared_ptr<const LaunchRecipe> readRecipe(const MDNode *Node) {
  bool Malformed = false;
  TupleReader In(Node, Malformed);
  if (In.number() != RecipeVersion)
    return nullptr;
  std::vector<FormulaRef> Formulas = {nullptr};
  auto Next = [&](TupleReader &From) {
    uint64_t Number = From.number();
    return Number < Formulas.size() ? Formulas[Number] : nullptr;
  };
  for (TupleReader List = In.tuple(); !List.atEnd();)
    Formulas.push_back(readFormula(List.tuple(), Next));
  auto Recipe = std::make_shared<LaunchRecipe>();
  TupleReader Geometry = In.tuple();
  for (auto *Shape : {&Recipe->Grid, &Recipe->Block, &Recipe->Cluster})
    for (FormulaRef &Side : *Shape)
      Side = Next(Geometry);
  Recipe->SharedBytes = Next(Geometry);
  for (TupleReader List = In.tuple(); !List.atEnd();)
    Recipe->Arguments.push_back(
        {List.number(), List.number(), Next(List), List.number()});
  for (TupleReader List = In.tuple(); !List.atEnd();)
    Recipe->Conditions.push_back(Next(List));
  Recipe->IsCooperative = In.number();
  for (OptIn *Set : {&Recipe->Shared, &Recipe->LargeCluster})
    *Set = {In.number(), In.number()};
  Recipe->MayStartEarly = In.number();
  return Malformed ? nullptr : Recipe;
}

} // namespace cuda2ir
