// The schedule: how the loops are to run, said apart from what they compute. It is IR too, in the
// transform dialect, and its values are handles to operations of the program.

!op = !transform.any_op
!size = !transform.param<i64>

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(
      %module: !op, %rows: !size, %columns: !size, %lanes: !size, %panel_width: !size) {
    // A product goes by panels of B's columns. Each is packed: copied to where
    // its rows lie side by side, and stay in the cache while all of A passes.
    // A width of 24 measured best, and blocking A's rows or the sums too gained nothing.
    %products = transform.structured.match ops{["linalg.matmul"]} in %module : (!op) -> !op
    transform.foreach %products : !op {
    ^bb0(%product: !op):
      %panel, %j = transform.structured.tile_using_for %product tile_sizes [0, %panel_width, 0]
          : (!op, !size) -> (!op, !op)
    }
    transform.include @peel failures(propagate) (%module) : (!op) -> ()
    %panels = transform.structured.match ops{["linalg.matmul"]} in %module : (!op) -> !op
    transform.foreach %panels : !op {
    ^bb0(%panel: !op):
      %packed, %pad, %back = transform.structured.pad %panel {
          padding_values = [0.0, 0.0, 0.0], padding_dimensions = [0, 1, 2],
          nofold_flags = [0, 1, 0], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
      %b = transform.get_producer_of_operand %packed[1] : (!op) -> !op
      %copy = transform.structured.rewrite_in_destination_passing_style %b : (!op) -> !op
      // A block of the result stays in registers while k runs to its end.
      %step, %i, %j, %k = transform.structured.tile_using_for %packed tile_sizes [%rows, %columns, 1]
          : (!op, !size, !size) -> (!op, !op, !op, !op)
    }

    // Other work on matrices goes by blocks. A transpose then uses all of each
    // line that it brings into the cache. A step takes one vector of two rows.
    %matrices = transform.collect_matching @is_matrix_work in %module : (!op) -> !op
    transform.foreach %matrices : !op {
    ^bb0(%work: !op):
      %block, %outer:2 = transform.structured.tile_using_for %work tile_sizes [256, 512]
          : (!op) -> (!op, !op, !op)
    }
    transform.include @peel failures(propagate) (%module) : (!op) -> ()
    %blocks = transform.collect_matching @is_matrix_work in %module : (!op) -> !op
    transform.foreach %blocks : !op {
    ^bb0(%block: !op):
      %strip, %inner:2 = transform.structured.tile_using_for %block tile_sizes [2, %lanes]
          : (!op, !size) -> (!op, !op, !op)
    }
    transform.include @peel failures(propagate) (%module) : (!op) -> ()

    // Every piece now has a small, fixed size, and becomes operations on vectors.
    %steps = transform.structured.match ops{["linalg.matmul"]} in %module : (!op) -> !op
    %strips = transform.collect_matching @is_matrix_work in %module : (!op) -> !op
    transform.structured.vectorize %steps : !op
    transform.structured.vectorize %strips : !op
    %functions = transform.structured.match ops{["func.func"]} in %module : (!op) -> !op
    transform.apply_patterns to %functions {
      transform.apply_patterns.vector.transfer_permutation_patterns
      transform.apply_patterns.vector.reduction_to_contract
      transform.apply_patterns.canonicalization
    } : !op
    %loops = transform.structured.match ops{["scf.for"]} in %module : (!op) -> !op
    transform.apply_licm to %loops : !op
    transform.loop.hoist_loop_invariant_subsets %loops : !op
    transform.apply_cse to %functions : !op
    transform.apply_patterns to %functions {
      transform.apply_patterns.vector.lower_contraction lowering_strategy = "outerproduct"
    } : !op
    transform.yield
  }

  // Where a tile does not divide a size, the rest gets code of its own.
  transform.named_sequence @peel(%module: !op {transform.readonly}) {
    %functions = transform.structured.match ops{["func.func"]} in %module : (!op) -> !op
    %tiled = transform.apply_registered_pass "canonicalize" to %functions : (!op) -> !op
    %peeled = transform.apply_registered_pass "toy-peel-loops" to %tiled : (!op) -> !op
    transform.yield
  }

  transform.named_sequence @is_matrix_work(%op: !op {transform.readonly}) -> !op {
    transform.match.operation_name %op ["linalg.generic"] : !op
    transform.match.structured %op : !op {
    ^bb0(%generic: !op):
      %rank = transform.match.structured.rank %generic : (!op) -> !size
      %two = transform.param.constant 2 -> !size
      transform.match.param.cmpi eq %rank, %two : !size
    }
    transform.yield %op : !op
  }
}
