include "mlir/IR/OpBase.td"

def Probe_Dialect : Dialect { let name = "probe"; }
def Probe_PingOp : Op<Probe_Dialect, "ping">;
