#include <stdio.h>
#include <stdlib.h>

typedef struct node { struct node *left, *right; long key; } node;

static node *insert(node *at, long key) {
  if (!at) {
    at = calloc(1, sizeof *at);
    at->key = key;
  } else if (key < at->key)
    at->left = insert(at->left, key);
  else
    at->right = insert(at->right, key);
  return at;
}

static int height(const node *at) {
  if (!at)
    return 0;
  int left = height(at->left), right = height(at->right);
  return 1 + (left > right ? left : right);
}

int main(void) {
  node *root = NULL;
  for (long i = 1; i < 200; i++)
    root = insert(root, i * 77 % 211);
  printf("%d\n", height(root));
}
