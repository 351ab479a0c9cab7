// Several cards.
