def first[T](items: list[T]) -> T:
    match items:
        case [
            head,
            *_,
        ] if 1 / head:
            return head


type Lazy = first([0])
Lazy.__value__
