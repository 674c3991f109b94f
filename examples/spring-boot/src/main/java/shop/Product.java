package shop;

record Product(String sku, String name) {}
