// LLVM prints the nodes of debug information, and the fields that the consumer
// lacks are then taken out.

#include "Backend/Export/Speller.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace cuda2ir::exporting {

/// Of a field, or of a flag in one.
static unsigned firstReleaseOf(StringRef Word) {
  return StringSwitch<unsigned>(Word)
      .Cases({"nameTableKind", "sysroot", "sdk", "annotations", "defaulted",
              "spFlags", "checksumkind", "checksum", "DIFlagNonTrivial",
              "DIFlagExportSymbols", "DIFlagAllCallsDescribed",
              "DIFlagEnumClass", "isImplicitCode", "templateParams"},
             14)
      .Case("targetFuncName", 15)
      .Cases({"num_extra_inhabitants", "specification"}, 20)
      .Cases({"atomGroup", "atomRank", "keyInstructions", "enumKind",
              "bitStride", "isArtificial", "coroSuspendIdx"},
             21)
      .Cases({"dataSize", "sourceLanguageVersion"}, 22)
      .Default(0);
}

/// Splits at the commas that are in no string and no brackets.
static SmallVector<StringRef> splitFields(StringRef Text) {
  SmallVector<StringRef> Fields;
  bool IsQuoted = false;
  size_t Start = 0;
  for (size_t I = 0, Depth = 0; I <= Text.size(); ++I) {
    char C = I < Text.size() ? Text[I] : ',';
    if ((IsQuoted ^= C == '"'))
      continue;
    Depth += (C == '(') - (C == ')');
    if (C == ',' && !Depth)
      Fields.push_back(Text.slice(std::exchange(Start, I + 1), I).trim());
  }
  return Fields;
}

std::string Speller::debugNode(const MDNode &Node) {
  std::string Whole =
      printed([&](raw_ostream &Out) { Node.print(Out, Slots); });
  auto [Kind, Body] = StringRef(Whole).split(" = ").second.split('(');
  SmallVector<std::string> Kept;
  for (StringRef Field : splitFields(Body.drop_back())) {
    auto [Name, Value] = Field.split(": ");
    if (firstReleaseOf(Name) > To.Release)
      continue;
    // A template's argument may be any constant.
    const auto *Argument = dyn_cast<DITemplateValueParameter>(&Node);
    if (Name == "value" && Argument) {
      Kept.push_back("value: " + metadata(Argument->getValue()));
    } else if (Name == "extraData" && isa<DIDerivedType>(Node)) {
      Kept.push_back("extraData: " +
                     metadata(cast<DIDerivedType>(Node).getExtraData()));
    } else if (Name == "flags" && Value.starts_with("DIFlag")) {
      SmallVector<StringRef> Flags;
      for (StringRef Flag : split(Value, " | "))
        if (firstReleaseOf(Flag) <= To.Release)
          Flags.push_back(Flag);
      if (!Flags.empty())
        Kept.push_back("flags: " + join(Flags, " | "));
    } else {
      Kept.push_back(Field.str());
    }
  }
  if (const auto *Function = dyn_cast<DISubprogram>(&Node);
      Function && To.isNvvm())
    for (auto [Name, Holds] : {std::pair("isLocal", Function->isLocalToUnit()),
                               {"isDefinition", Function->isDefinition()},
                               {"isOptimized", Function->isOptimized()}})
      Kept.push_back(Name + std::string(Holds ? ": true" : ": false"));
  return Kind.str() + "(" + join(Kept, ", ") + ")";
}

std::string Speller::metadata(const Metadata *Node) {
  if (!Node)
    return "null";
  if (const auto *Text = dyn_cast<MDString>(Node))
    return "!" + quoted(Text->getString());
  if (const auto *Wrapped = dyn_cast<ValueAsMetadata>(Node)) {
    const auto *Global = dyn_cast<GlobalValue>(Wrapped->getValue());
    return Global ? type(Global->getType(), contentsOf(*Global)) + " " +
                        name(*Global)
                  : typed(Wrapped->getValue());
  }
  if (isa<MDNode>(Node) && !isa<DIExpression>(Node))
    Nodes.insert(cast<MDNode>(Node));
  return printed([&](raw_ostream &Out) { Node->printAsOperand(Out, Slots); });
}

std::string Speller::metadataDefinitions() {
  std::string Text;
  for (size_t I = 0; I < Nodes.size(); ++I) {
    const MDNode &Node = *Nodes[I];
    std::string Operands = listOf(
        Node.operands(), [&](const MDOperand &Each) { return metadata(Each); });
    Text += metadata(&Node) + " = ";
    if (isa<MDTuple>(Node))
      Text += (Node.isDistinct() ? "distinct !{" : "!{") + Operands + "}\n";
    else
      Text += debugNode(Node) + "\n";
  }
  return Text;
}

} // namespace cuda2ir::exporting
