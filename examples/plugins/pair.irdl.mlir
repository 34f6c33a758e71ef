irdl.dialect @pair {
  irdl.type @of {
    %any = irdl.any
    %other = irdl.any
    irdl.parameters(first: %any, second: %other)
  }
  irdl.operation @zeros {
    %pair = irdl.base @pair::@of
    irdl.results(pair: %pair)
  }
  // The type of the result is that of the pair's first element.
  irdl.operation @first {
    %first = irdl.any
    %second = irdl.any
    %pair = irdl.parametric @pair::@of<%first, %second>
    irdl.operands(pair: %pair)
    irdl.results(element: %first)
  }
}
