define ptx_kernel void @square(ptr addrspace(1) %cell) {
  %value = load float, ptr addrspace(1) %cell
  %square = fmul float %value, %value
  store float %square, ptr addrspace(1) %cell
  ret void
}
