module attributes {
  probe.floats = [tf32, f8E5M2, f8E4M3, f8E4M3FN, f8E5M2FNUZ, f8E4M3FNUZ, f8E4M3B11FNUZ, f8E3M4,
                  f4E2M1FN, f6E2M3FN, f6E3M2FN, f8E8M0FNU],
  probe.map = affine_map<(d0, d1)[s0] -> (d0 * 3 + s0, d1 mod 4, d0 floordiv s0, d1 ceildiv 2, -7)>
} {
} loc(unknown)
