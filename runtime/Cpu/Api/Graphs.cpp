#include "Cpu/Api/Graphs.h"

#include "Cpu/Api/Kernels.h"
#include "Cpu/Api/Memory.h"

#include <algorithm>

using namespace cuda2ir::cpu;

/// A node can depend only on earlier ones, so they run in the order of Nodes.
struct CUgraphExec_st {
  std::vector<std::pair<cudaGraphNode_t, Operation>> Steps;

  explicit CUgraphExec_st(const CUgraph_st &Graph) {
    for (const auto &Node : Graph.Nodes)
      Steps.emplace_back(Node.get(), Node->Work);
  }
  Operation whole() const {
    return {cudaGraphNodeTypeGraph, [Steps = Steps] {
              for (const auto &[Node, Work] : Steps)
                run(Work);
            }};
  }
};
using Graphs = Handles<CUgraph_st>;
using Executables = Handles<CUgraphExec_st>;

cudaGraphNode_t CUgraph_st::add(Operation Work,
                                std::span<const cudaGraphNode_t> After) {
  Nodes.push_back(std::make_unique<CUgraphNode_st>(
      CUgraphNode_st{std::move(Work), {After.begin(), After.end()}}));
  return Nodes.back().get();
}

static bool holds(const CUgraph_st &Graph, cudaGraphNode_t Node) {
  return std::any_of(Graph.Nodes.rbegin(), Graph.Nodes.rend(),
                     [&](auto &Each) { return Each.get() == Node; });
}

static cudaError_t checkNode(cudaGraphNode_t Node) {
  return require(std::ranges::any_of(
      Graphs::all(), [&](auto &Each) { return holds(*Each.second, Node); }));
}

/// Serves a call that adds the operation which Make gives.
static cudaError_t
addNode(const char *Name, cudaGraphNode_t *Node, cudaGraph_t Graph,
        std::span<const cudaGraphNode_t> After,
        const std::function<cudaError_t(Operation &)> &Make) {
  return serve(Name, [&] {
    CUDA2IR_CHECK(
        require(Node && Graphs::has(Graph) && (After.data() || After.empty())));
    for (cudaGraphNode_t Each : After)
      CUDA2IR_CHECK(require(holds(*Graph, Each)));
    Operation Work;
    CUDA2IR_CHECK(Make(Work));
    return give(Node, Graph->add(std::move(Work), After));
  });
}

static cudaError_t makeKernelNode(Operation &Work,
                                  const cudaKernelNodeParams *Given) {
  CUDA2IR_CHECK(require(Given));
  return makeLaunch(Work, Given->func,
                    {Given->gridDim, Given->blockDim, Given->sharedMemBytes},
                    Given->kernelParams);
}

cudaError_t cudaGraphCreate(cudaGraph_t *Graph, unsigned Flags) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(require(Graph && !Flags));
    return give(Graph, Graphs::add());
  });
}

cudaError_t cudaGraphClone(cudaGraph_t *Clone, cudaGraph_t Graph) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(require(Clone && Graphs::has(Graph)));
    *Clone = Graphs::add();
    std::map<cudaGraphNode_t, cudaGraphNode_t> Copies;
    for (const auto &Node : Graph->Nodes) {
      std::vector<cudaGraphNode_t> After;
      for (cudaGraphNode_t Each : Node->Dependencies)
        After.push_back(Copies[Each]);
      Copies[Node.get()] = (*Clone)->add(Node->Work, After);
    }
    return cudaSuccess;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t Graph) {
  return serve(__func__,
               [&] { return Graphs::remove(Graph, cudaErrorInvalidValue); });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t Graph, cudaGraphNode_t *Nodes,
                              size_t *Count) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(require(Count && Graphs::has(Graph)));
    size_t Size = Graph->Nodes.size();
    for (size_t I = 0; Nodes && I < *Count; ++I)
      Nodes[I] = I < Size ? Graph->Nodes[I].get() : nullptr;
    return give(Count, Nodes ? std::min(*Count, Size) : Size);
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t Node,
                                 cudaGraphNodeType *Type) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(checkNode(Node));
    return give(Type, Node->Work.Type);
  });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *Node, cudaGraph_t Graph,
                                  const cudaGraphNode_t *After, size_t Count) {
  return addNode(__func__, Node, Graph, {After, Count},
                 [](Operation &) { return cudaSuccess; });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *Node, cudaGraph_t Graph,
                                   const cudaGraphNode_t *After, size_t Count,
                                   const cudaKernelNodeParams *Given) {
  return addNode(__func__, Node, Graph, {After, Count},
                 [&](Operation &Work) { return makeKernelNode(Work, Given); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t *Node, cudaGraph_t Graph,
                                   const cudaGraphNode_t *After, size_t Count,
                                   const cudaMemcpy3DParms *Given) {
  return addNode(__func__, Node, Graph, {After, Count},
                 [&](Operation &Work) { return makeCopy(Work, Given); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t *Node, cudaGraph_t Graph,
                                     const cudaGraphNode_t *After, size_t Count,
                                     void *To, const void *From, size_t Size,
                                     cudaMemcpyKind Kind) {
  return addNode(__func__, Node, Graph, {After, Count}, [&](Operation &Work) {
    return makeCopy(Work, To, From, {Size, 1, 1}, Kind);
  });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *Node, cudaGraph_t Graph,
                                   const cudaGraphNode_t *After, size_t Count,
                                   const cudaMemsetParams *Given) {
  return addNode(__func__, Node, Graph, {After, Count}, [&](Operation &Work) {
    unsigned Size = Given ? Given->elementSize : 0;
    CUDA2IR_CHECK(require(Size == 1 || Size == 2 || Size == 4));
    return makeFill(Work, {Given->dst, Given->pitch},
                    {Given->width * Size, Given->height, 1}, Given->value,
                    Size);
  });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t *Node, cudaGraph_t Graph,
                                 const cudaGraphNode_t *After, size_t Count,
                                 const cudaHostNodeParams *Given) {
  return addNode(__func__, Node, Graph, {After, Count}, [&](Operation &Work) {
    CUDA2IR_CHECK(require(Given && Given->fn));
    return give(&Work, makeHostCall(Given->fn, Given->userData));
  });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t *Node, cudaGraph_t Graph,
                                       const cudaGraphNode_t *After,
                                       size_t Count, cudaGraph_t Child) {
  return addNode(__func__, Node, Graph, {After, Count}, [&](Operation &Work) {
    CUDA2IR_CHECK(require(Graphs::has(Child)));
    return give(&Work, CUgraphExec_st(*Child).whole());
  });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t Node,
                                         const cudaKernelNodeParams *Given) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(checkNode(Node));
    CUDA2IR_CHECK(require(Node->Work.Type == cudaGraphNodeTypeKernel));
    return makeKernelNode(Node->Work, Given);
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *Executable, cudaGraph_t Graph,
                                 unsigned long long) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(require(Executable && Graphs::has(Graph)));
    return give(Executable, Executables::add(CUgraphExec_st(*Graph)));
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *Executable,
                                          cudaGraph_t Graph,
                                          unsigned long long Flags) {
  return cudaGraphInstantiate(Executable, Graph, Flags);
}

cudaError_t
cudaGraphExecKernelNodeSetParams(cudaGraphExec_t Executable,
                                 cudaGraphNode_t Node,
                                 const cudaKernelNodeParams *Given) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(require(Executables::has(Executable)));
    for (auto &[Origin, Work] : Executable->Steps)
      if (Origin == Node && Work.Type == cudaGraphNodeTypeKernel)
        return makeKernelNode(Work, Given);
    return cudaErrorInvalidValue;
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t Executable, cudaGraph_t Graph,
                                cudaGraphExecUpdateResultInfo *Info) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(
        require(Info && Executables::has(Executable) && Graphs::has(Graph)));
    auto &Steps = Executable->Steps;
    *Info = {Steps.size() == Graph->Nodes.size()
                 ? cudaGraphExecUpdateSuccess
                 : cudaGraphExecUpdateErrorTopologyChanged};
    for (size_t I = 0; !Info->result && I < Steps.size(); ++I)
      if (Steps[I].second.Type != Graph->Nodes[I]->Work.Type)
        *Info = {cudaGraphExecUpdateErrorNodeTypeChanged,
                 Graph->Nodes[I].get()};
    CUDA2IR_CHECK(require(!Info->result, cudaErrorGraphExecUpdateFailure));
    for (size_t I = 0; I < Steps.size(); ++I)
      Steps[I].second = Graph->Nodes[I]->Work;
    return cudaSuccess;
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t Executable, cudaStream_t Stream) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(require(Executables::has(Executable)));
    return resolve(Stream);
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t Executable, cudaStream_t Stream) {
  return serve(__func__, [&] {
    CUDA2IR_CHECK(require(Executables::has(Executable)));
    return enqueue(Stream, Executable->whole());
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t Executable) {
  return serve(__func__, [&] {
    return Executables::remove(Executable, cudaErrorInvalidValue);
  });
}
